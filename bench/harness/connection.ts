import { connect, type Socket } from 'node:net'
import type { PublishRequest } from '../sender.ts'
import { createHttpParser } from './http-parser.ts'

export interface HttpResponse {
  status: number
  head: string
  body: Buffer
}

const RESPONSE_TIMEOUT_MS = 60_000

/** Serialises a JSON POST to `origin` for `Connection.send`. */
export function serializePostRequest(origin: string, request: PublishRequest): Buffer {
  const headers = Object.entries(request.headers).map(([name, value]) => [name.toLowerCase(), value])
  const headerLines = Object.entries({
    host: new URL(origin).host,
    'content-type': 'application/json',
    'content-length': Buffer.byteLength(request.body),
    ...Object.fromEntries(headers),
  }).map(([name, value]) => `${name}: ${value}\r\n`)
  return Buffer.from(`POST ${request.path} HTTP/1.1\r\n${headerLines.join('')}\r\n${request.body}`)
}

/** A keep-alive connection that sends pre-serialised requests, one at a time. */
export class Connection {
  readonly #url: URL
  #socket: Socket | undefined
  #pendingRequest: { resolve(response: HttpResponse): void; reject(error: Error): void } | undefined

  constructor(url: string) {
    this.#url = new URL(url)
    this.#openSocket()
  }

  send(request: Buffer): Promise<HttpResponse> {
    return new Promise((resolve, reject) => {
      this.#pendingRequest = { resolve, reject }
      const socket = this.#socket ?? this.#openSocket()
      socket.write(request)
    })
  }

  close(): void {
    this.#socket?.destroy()
    this.#socket = undefined
  }

  #openSocket(): Socket {
    const { hostname: host, port } = this.#url
    const socket = connect({ host, port: Number(port || 80), noDelay: true, timeout: RESPONSE_TIMEOUT_MS })
    let cause: Error | undefined
    socket.on('error', (error) => {
      cause = error
    })
    socket.on('timeout', () => socket.destroy(new Error(`No response within ${RESPONSE_TIMEOUT_MS} ms.`)))
    socket.on('close', () => {
      if (this.#socket !== socket) return
      this.#socket = undefined
      this.#pendingRequest?.reject(
        new Error(`${this.#url.origin} closed a connection without a response.`, { cause }),
      )
    })
    socket.on(
      'data',
      createHttpParser((head, body) => {
        const status = Number(head.slice(9, 12))
        // A server that rejects a request before reading its whole body may close the connection.
        if (status >= 300) this.close()
        this.#pendingRequest?.resolve({ status, head, body })
      }),
    )
    this.#socket = socket
    return socket
  }
}
