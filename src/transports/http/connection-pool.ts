import type { Socket } from 'node:net'
import { Client } from 'undici'
import { KIB } from '../../lib/bytes.ts'
import { type Clock, MINUTE, SECOND } from '../../lib/clock.ts'
import type { ConnectionTarget, Dial, TlsSessionCache } from '../network/dial.ts'
import { readFileDescriptorLimit } from '../network/file-descriptor-limit.ts'
import { rewriteContinueStatus } from './ignore-continue.ts'
import { suppressWriteErrors } from './suppress-write-errors.ts'

const IDLE_TIMEOUT_MS = 30 * SECOND
/** Without a maximum age, a connection that is never idle would never follow a DNS change. */
const MAX_CONNECTION_AGE_MS = 5 * MINUTE
const MAX_IDLE_CONNECTIONS = 1500
/** The fraction of the process's file descriptors that idle connections may use. */
const MAX_IDLE_DESCRIPTOR_RATIO = 1 / 4
/** Idle connections are closed while idle and active ones together use more than this fraction. */
const EVICTION_DESCRIPTOR_RATIO = 1 / 2
const MAX_HEADER_BYTES = 64 * KIB
/**
 * TLS reports the completion of even a small write asynchronously, so a fast response can precede it. Up to
 * this many unreported bytes are assumed to be in the socket buffer.
 */
const MAX_UNFLUSHED_BYTES = 16 * KIB

interface TargetPool extends TlsSessionCache {
  /** The most recently used is last. */
  idleConnections: Connection[]
  connectionCount: number
}

/** One socket, with one request in flight at a time. */
export class Connection {
  readonly client: Client
  readonly pool: TargetPool
  readonly key: string
  readonly openedAt: number
  #socket: Socket | undefined
  #hasWriteFailed = false
  #isRecording = false
  #recordedBytes: Buffer | undefined
  #dialController: AbortController | undefined
  /** The size of the proxy's CONNECT response, which `socket.bytesRead` includes. */
  #proxyResponseBytes = 0

  constructor(target: ConnectionTarget, pool: TargetPool, dial: Dial, now: number) {
    this.pool = pool
    this.key = target.key
    this.openedAt = now
    this.client = new Client(target.origin, {
      // `Exchange` has a single timeout that covers DNS lookup, connection, status and body.
      headersTimeout: 0,
      bodyTimeout: 0,
      keepAliveTimeout: IDLE_TIMEOUT_MS,
      keepAliveMaxTimeout: IDLE_TIMEOUT_MS,
      maxHeaderSize: MAX_HEADER_BYTES,
      connect: (_options, callback) => {
        this.#dialController = new AbortController()
        dial(target, pool, this.#dialController.signal).then(
          (socket) => {
            this.#dialController = undefined
            this.#attachSocket(socket)
            callback(null, socket)
          },
          (error) => callback(error, null),
        )
      },
    })
  }

  /** The number of bytes that the receiver has sent on the current socket. */
  get bytesRead(): number {
    return (this.#socket?.bytesRead ?? 0) - this.#proxyResponseBytes
  }

  /** If the response preceded the end of the request body, the next request would be queued behind that body. */
  get hasUnsentBytes(): boolean {
    return this.#hasWriteFailed || (this.#socket?.writableLength ?? 0) > MAX_UNFLUSHED_BYTES
  }

  /** Retains the next bytes that are received, because undici reports no status if it rejects the headers. */
  startRecording(): void {
    this.#isRecording = true
    this.#recordedBytes = undefined
  }

  /** Returns the bytes received since `startRecording`, if any. */
  stopRecording(): Buffer | undefined {
    const bytes = this.#recordedBytes
    this.#isRecording = false
    this.#recordedBytes = undefined
    return bytes
  }

  destroy(): void {
    this.client.destroy(() => {})
    this.#dialController?.abort()
  }

  #attachSocket(socket: Socket): void {
    this.#socket = socket
    this.#proxyResponseBytes = socket.bytesRead
    this.#hasWriteFailed = false
    suppressWriteErrors(socket, () => {
      this.#hasWriteFailed = true
    })
    const { read } = socket
    socket.read = (size) => {
      const chunk: Buffer | null = read.call(socket, size)
      if (chunk === null) return null
      rewriteContinueStatus(chunk)
      if (this.#isRecording) this.#recordChunk(chunk)
      return chunk
    }
  }

  #recordChunk(chunk: Buffer): void {
    this.#recordedBytes = this.#recordedBytes ? Buffer.concat([this.#recordedBytes, chunk]) : chunk
    this.#isRecording = this.#recordedBytes.length < MAX_HEADER_BYTES
  }
}

/**
 * Keep-alive connections by target. Active connections are limited only by each endpoint's queue, so one
 * unresponsive path cannot exhaust the connections of its origin.
 */
export class ConnectionPool {
  readonly #dial: Dial
  readonly #clock: Clock
  readonly #pools = new Map<string, TargetPool>()
  readonly #maxIdleCount: number
  readonly #evictionThreshold: number
  #idleCount = 0
  #connectionCount = 0

  constructor(dial: Dial, clock: Clock, fileDescriptorLimit = readFileDescriptorLimit()) {
    this.#maxIdleCount = Math.min(MAX_IDLE_CONNECTIONS, fileDescriptorLimit * MAX_IDLE_DESCRIPTOR_RATIO)
    this.#evictionThreshold = fileDescriptorLimit * EVICTION_DESCRIPTOR_RATIO
    this.#dial = dial
    this.#clock = clock
  }

  acquireConnection(target: ConnectionTarget): Connection {
    const connection = this.#pools.get(target.key)?.idleConnections.pop()
    if (!connection) return this.openConnection(target)
    this.#idleCount--
    return connection
  }

  openConnection(target: ConnectionTarget): Connection {
    const pool = this.#pools.get(target.key) ?? { idleConnections: [], connectionCount: 0 }
    this.#pools.set(target.key, pool)
    pool.connectionCount++
    this.#connectionCount++
    this.#enforceLimits()
    const connection = new Connection(target, pool, this.#dial, this.#clock.monotonic())
    connection.client.on('disconnect', () => this.#discardIfIdle(connection))
    return connection
  }

  releaseConnection(connection: Connection, now: number): void {
    if (now - connection.openedAt > MAX_CONNECTION_AGE_MS || connection.hasUnsentBytes) {
      this.discardConnection(connection)
      return
    }
    connection.pool.idleConnections.push(connection)
    this.#idleCount++
    this.#enforceLimits()
  }

  discardConnection(connection: Connection): void {
    connection.destroy()
    this.#connectionCount--
    if (--connection.pool.connectionCount === 0) this.#pools.delete(connection.key)
  }

  get hasIdleConnections(): boolean {
    return this.#idleCount > 0
  }

  /** Closes the idle connections. The pool remains usable. */
  close(): void {
    for (const { idleConnections } of this.#pools.values())
      for (const connection of [...idleConnections]) this.#discardIfIdle(connection)
  }

  /** Called after each increment of a count, so one eviction is enough. */
  #enforceLimits(): void {
    if (
      this.#idleCount > this.#maxIdleCount ||
      (this.#connectionCount > this.#evictionThreshold && this.hasIdleConnections)
    )
      this.#evictIdleConnection()
  }

  /**
   * Round robin over targets: discards the first pool's least recently used connection, and moves that pool
   * last.
   */
  #evictIdleConnection(): void {
    for (const [key, pool] of this.#pools) {
      if (!pool.idleConnections[0]) continue
      this.#pools.delete(key)
      this.#pools.set(key, pool)
      this.#discardIfIdle(pool.idleConnections[0])
      return
    }
  }

  #discardIfIdle(connection: Connection): void {
    const index = connection.pool.idleConnections.indexOf(connection)
    if (index < 0) return
    connection.pool.idleConnections.splice(index, 1)
    this.#idleCount--
    this.discardConnection(connection)
  }
}
