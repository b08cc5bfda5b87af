import type { Dispatcher } from 'undici'
import { KIB } from '../../lib/bytes.ts'
import type { Clock } from '../../lib/clock.ts'
import type { ConnectionTarget } from '../network/dial.ts'
import { NetworkError, toNetworkError } from '../network/network-error.ts'
import type { Connection, ConnectionPool } from './connection-pool.ts'
import { type PostResponse, parseRawResponse, type ResponseHeaders } from './raw-response.ts'

/** Draining a response body of up to this size is cheaper than opening a new connection. */
const MAX_DRAIN_BYTES = 64 * KIB
const EMPTY_BODY = Buffer.alloc(0)
const NO_HEADERS: ResponseHeaders = {}

export interface PostRequest {
  target: ConnectionTarget
  path: string
  /** Alternating names and values. */
  headers: string[]
  body: Buffer
  timeoutMs: number
  /** The response body is truncated to this size. */
  maxResponseBytes: number
}

/**
 * One POST, from the DNS lookup to the end of the response body. An error after the status line is received
 * does not change the result.
 */
class Exchange implements Dispatcher.DispatchHandler {
  readonly #request: PostRequest
  readonly #pool: ConnectionPool
  readonly #clock: Clock
  readonly #cancelTimer: () => void
  #resolve: ((result: PostResponse | NetworkError) => void) | undefined
  #connection: Connection
  /** `bytesRead` of the connection when this request started; greater than 0 if it is reused. */
  #initialBytesRead = 0
  #status = 0
  #headers = NO_HEADERS
  #chunks: Buffer[] | undefined
  #receivedBytes = 0

  constructor(
    request: PostRequest,
    pool: ConnectionPool,
    clock: Clock,
    resolve: (result: PostResponse | NetworkError) => void,
  ) {
    this.#request = request
    this.#pool = pool
    this.#clock = clock
    this.#resolve = resolve
    this.#cancelTimer = clock.setTimer(request.timeoutMs, () =>
      this.#finish(new NetworkError('response_timeout', '')),
    )
    this.#connection = pool.acquireConnection(request.target)
  }

  sendRequest(): void {
    const { path, headers, body } = this.#request
    // No request is pipelined, so `blocking: false` saves undici a queue check when the headers arrive.
    this.#connection.client.dispatch({ method: 'POST', path, headers, body, blocking: false }, this)
  }

  onRequestStart(): void {
    this.#initialBytesRead = this.#connection.bytesRead
    this.#connection.startRecording()
  }

  onResponseStart(_: unknown, status: number, headers: ResponseHeaders): void {
    if (status < 200) return
    this.#connection.stopRecording()
    this.#status = status
    this.#headers = headers
  }

  onResponseData(_: unknown, chunk: Buffer): void {
    const remainingBytes = this.#request.maxResponseBytes - this.#receivedBytes
    if (remainingBytes > 0) {
      this.#chunks ??= []
      this.#chunks.push(chunk.subarray(0, remainingBytes))
    }
    this.#receivedBytes += chunk.length
    // Deferred, because undici's parser is still using the connection.
    if (this.#receivedBytes > MAX_DRAIN_BYTES)
      queueMicrotask(() => this.#finish(new NetworkError('connection_closed', '')))
  }

  onResponseEnd(): void {
    this.#finish(null)
  }

  onResponseError(_: unknown, error: Error): void {
    if (!this.#resolve) return
    const wasClosedWhileIdle =
      this.#initialBytesRead > 0 && this.#connection.bytesRead === this.#initialBytesRead
    // Deferred, because the undici client that reports the error is still on the stack.
    queueMicrotask(() =>
      wasClosedWhileIdle ? this.#sendOnNewConnection() : this.#handleError(toNetworkError(error)),
    )
  }

  #handleError(networkError: NetworkError): void {
    if (networkError.reason === 'file_descriptor_limit' && this.#pool.hasIdleConnections) {
      // No socket was opened, so this cannot send the request twice.
      this.#pool.close()
      this.#sendOnNewConnection()
    } else this.#finish(networkError)
  }

  #sendOnNewConnection(): void {
    if (!this.#resolve) return
    const staleConnection = this.#connection
    this.#connection = this.#pool.openConnection(this.#request.target)
    this.#pool.discardConnection(staleConnection)
    this.#initialBytesRead = 0
    this.sendRequest()
  }

  #finish(networkError: NetworkError | null): void {
    const resolve = this.#resolve
    if (!resolve) return
    this.#resolve = undefined
    this.#cancelTimer()
    if (networkError) this.#pool.discardConnection(this.#connection)
    else this.#pool.releaseConnection(this.#connection, this.#clock.monotonic())
    if (networkError && this.#status === 0) {
      const bytes = this.#connection.stopRecording()
      resolve((bytes && parseRawResponse(bytes, this.#request.maxResponseBytes)) ?? networkError)
      return
    }
    const body = this.#chunks ? Buffer.concat(this.#chunks) : EMPTY_BODY
    resolve({ status: this.#status, headers: this.#headers, body })
  }
}

export type SendPost = (request: PostRequest) => Promise<PostResponse | NetworkError>

export function createSendPost(pool: ConnectionPool, clock: Clock): SendPost {
  return (request) => new Promise((resolve) => new Exchange(request, pool, clock, resolve).sendRequest())
}
