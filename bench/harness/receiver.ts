import { once } from 'node:events'
import { type AddressInfo, createServer, type Socket } from 'node:net'
import { createServer as createTlsServer, type TlsOptions } from 'node:tls'
import { registerCleanup } from './cleanup.ts'
import { DeliveryTracker } from './delivery-tracker.ts'
import { createHttpParser } from './http-parser.ts'

export const SLOW_RESPONSE_MS = 200
const SUCCESS_RESPONSE = Buffer.from('HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n')
const FAILURE_RESPONSE = Buffer.from('HTTP/1.1 500 Internal Server Error\r\nContent-Length: 0\r\n\r\n')
const PATH_PATTERN = /^POST \/(\d+)\/(\d+)/

export type ReceiverBehaviour = 'instant' | 'slow' | 'hung' | 'failing'

/** Endpoints that share a behaviour and a tracker. A delivery counts as arrived only if it gets a 200. */
export class ReceiverGroup {
  static readonly instances: ReceiverGroup[] = []
  readonly id = ReceiverGroup.instances.push(this) - 1
  readonly tracker: DeliveryTracker
  requestCount = 0
  #behaviour: ReceiverBehaviour
  #deferredResponses: (() => void)[] = []

  constructor(behaviour: ReceiverBehaviour, fanOut: number) {
    this.#behaviour = behaviour
    this.tracker = new DeliveryTracker(fanOut)
    registerCleanup(() => delete ReceiverGroup.instances[this.id])
  }

  getUrl(origin: string, endpointIndex: number): string {
    return `${origin}/${this.id}/${endpointIndex}`
  }

  /** Responds with an immediate 200 from now on, starting with the hung requests. */
  startSucceeding(): void {
    this.#behaviour = 'instant'
    for (const sendResponse of this.#deferredResponses.splice(0)) sendResponse()
  }

  handleRequest(socket: Socket, endpointIndex: number, body: Buffer): void {
    if (this.#behaviour === 'hung') {
      this.#deferredResponses.push(() => socket.writable && this.handleRequest(socket, endpointIndex, body))
      return
    }
    this.requestCount++
    if (this.#behaviour === 'failing') {
      socket.write(FAILURE_RESPONSE)
      return
    }
    this.tracker.recordArrival(body, endpointIndex)
    if (this.#behaviour === 'slow') setTimeout(() => socket.write(SUCCESS_RESPONSE), SLOW_RESPONSE_MS)
    else socket.write(SUCCESS_RESPONSE)
  }
}

function handleConnection(socket: Socket): void {
  // Resets are expected: senders are killed, and abort hung requests.
  socket.on('error', () => {})
  socket.on(
    'data',
    createHttpParser((head, body) => {
      const [, groupId, endpointIndex] = PATH_PATTERN.exec(head) ?? []
      ReceiverGroup.instances[Number(groupId)]?.handleRequest(socket, Number(endpointIndex), body)
    }),
  )
}

interface ReceiverSettings {
  host?: `127.${string}`
  tls?: TlsOptions
}

/** Serves every ReceiverGroup on a new loopback port, and returns the origin. */
export async function startReceiver({ host = '127.0.0.1', tls }: ReceiverSettings = {}): Promise<string> {
  const server = tls
    ? createTlsServer({ ...tls, noDelay: true }, handleConnection)
    : createServer({ noDelay: true }, handleConnection)
  server.on('connection', (socket: Socket) => socket.unref())
  await once(server.listen({ host, port: 0, backlog: 4096 }), 'listening')
  registerCleanup(() => server.close())
  return `${tls ? 'https' : 'http'}://${host}:${(server.address() as AddressInfo).port}`
}
