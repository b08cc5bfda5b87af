import { expect } from 'vitest'

export const ADMIN_KEY = 'test-admin-key-0123456789abcdef'

/** An HTTP client for the server at `url`. A string or byte `body` is sent unchanged; any other is sent as JSON. */
export function createTestApi(url: string, key: string | null = ADMIN_KEY) {
  async function sendRequest(
    method: string,
    path: string,
    body?: unknown,
    headers: Record<string, string> = {},
  ) {
    const response = await fetch(url + path, {
      method,
      headers: {
        ...(key !== null && { authorization: `Bearer ${key}` }),
        ...(body !== undefined && { 'content-type': 'application/json' }),
        ...headers,
      },
      body: typeof body === 'string' || body instanceof Uint8Array ? body : JSON.stringify(body),
    })
    const text = await response.text()
    const isJson = response.headers.get('content-type')?.includes('json') && text !== ''
    return {
      status: response.status,
      headers: response.headers,
      text,
      body: isJson ? JSON.parse(text) : undefined,
    }
  }

  /** Resolves to the response body. Throws if the status is 300 or above. */
  async function requestJson(method: string, path: string, body?: unknown) {
    const response = await sendRequest(method, path, body)
    if (response.status >= 300)
      throw new Error(`${method} ${path} returned ${response.status}: ${response.text}`)
    return response.body
  }

  /** Polls `path` until the response body matches `expected`, and resolves to that body. */
  async function waitForResource(path: string, expected: object, timeoutMs = 30_000) {
    let lastBody: Awaited<ReturnType<typeof requestJson>>
    const fetchBody = async () => {
      lastBody = await requestJson('GET', path)
      return lastBody
    }
    await expect.poll(fetchBody, { timeout: timeoutMs, interval: 20 }).toMatchObject(expected)
    return lastBody
  }

  return {
    url,
    sendRequest,
    requestJson,
    waitForResource,
    authenticateWith: (otherKey: string | null) => createTestApi(url, otherKey),
    createEndpoint: (settings: object) => requestJson('POST', '/v1/webhook_endpoints', settings),
    publishEvent: (event: object = {}) =>
      requestJson('POST', '/v1/events', { type: 'deal.won', data: {}, ...event }),
    /** Resolves to the newest delivery of `eventId`, with its attempts, once it matches `expected`. */
    async waitForDelivery(eventId: string, expected: object = {}) {
      const { data } = await requestJson('GET', `/v1/deliveries?event_id=${eventId}`)
      return waitForResource(`/v1/deliveries/${data[0].id}`, expected)
    },
  }
}
