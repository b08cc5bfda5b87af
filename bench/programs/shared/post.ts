import { createHmac } from 'node:crypto'
import { Agent } from 'undici'

export interface Endpoint {
  id: string
  origin: string
  path: string
  secret: string
}

const agent = new Agent({ headersTimeout: 10_000, bodyTimeout: 10_000, keepAliveTimeout: 60_000 })

/** Uses a keep-alive connection and `dispatch`, undici's fastest interface. */
export function postSignedRequest(
  { origin, path, secret }: Endpoint,
  id: string,
  text: string,
): Promise<void> {
  const body = Buffer.from(text)
  const now = Math.floor(Date.now() / 1000)
  const digest = createHmac('sha256', secret).update(`${now}.`).update(body).digest('hex')
  const headers = {
    'content-type': 'application/json',
    'x-webhook-id': id,
    'webhook-signature': `t=${now},v1=${digest}`,
  }
  return new Promise((resolve, reject) => {
    let status = 0
    agent.dispatch(
      { origin, path, method: 'POST', headers, body },
      {
        onRequestStart() {},
        onResponseStart(_controller, statusCode) {
          status = statusCode
        },
        onResponseEnd: () =>
          status < 300 ? resolve() : reject(new Error(`The receiver returned status ${status}.`)),
        onResponseError: (_controller, error) => reject(error),
      },
    )
  })
}
