/**
 * Sends a JSON request with `fetch`, which is too slow for generating load. Rejects unless the status is 2xx.
 */
export async function requestJson<ResponseBody>(
  method: string,
  url: string,
  headers: Record<string, string>,
  body?: unknown,
): Promise<ResponseBody> {
  const response = await fetch(url, {
    method,
    headers: body === undefined ? headers : { ...headers, 'content-type': 'application/json' },
    body: JSON.stringify(body),
  })
  const text = await response.text()
  if (!response.ok)
    throw new Error(`${method} ${url} returned status ${response.status}: ${text.slice(0, 500)}`)
  return (text === '' ? undefined : JSON.parse(text)) as ResponseBody
}
