import { setTimeout as sleep } from 'node:timers/promises'
import { type BenchEvent, EVENT_TYPE, type Sender } from '../sender.ts'
import { type Connection, serializePostRequest } from './connection.ts'
import { createPayload, KB, MARKER, MARKER_DIGITS } from './payload.ts'
import { type ReceiverBehaviour, ReceiverGroup } from './receiver.ts'

export interface WorkloadOptions {
  tenantCount: number
  /** The origins of the receivers, assigned to tenants round-robin. */
  origins: string[]
  /** Deliveries per event. */
  fanOut?: number
  payloadBytes?: number
  batchSize?: number
  type?: string
  behaviour?: ReceiverBehaviour
  /** Overrides the sender's `createEndpoint`. */
  createEndpoint?(tenant: string, url: string): Promise<string>
}

interface RequestTemplate {
  bytes: Buffer
  markerEndOffsets: number[]
}

const SETUP_CONCURRENCY = 16
// Makes tenant ids unique, since a peer keeps the endpoints of earlier runs.
const RUN_ID = Date.now().toString(36)

/** Tenants of one sender, their endpoints, and the events that are published to them. */
export class Workload {
  readonly sender: Sender
  readonly receivers: ReceiverGroup
  readonly tenants: string[]
  readonly endpointIds: string[] = []
  readonly payloadBytes: number
  readonly batchSize: number
  rejectionCount = 0
  readonly #type: string
  readonly #templates: RequestTemplate[]
  #nextTemplateIndex = 0

  private constructor(sender: Sender, options: WorkloadOptions) {
    this.sender = sender
    this.receivers = new ReceiverGroup(options.behaviour ?? 'instant', options.fanOut ?? 1)
    this.tenants = Array.from(
      { length: options.tenantCount },
      (_, index) => `${RUN_ID}-${this.receivers.id}-${index}`,
    )
    this.payloadBytes = options.payloadBytes ?? KB
    this.batchSize = options.batchSize ?? 1
    this.#type = options.type ?? EVENT_TYPE
    this.#templates = []
  }

  static async create(sender: Sender, options: WorkloadOptions): Promise<Workload> {
    const workload = new Workload(sender, options)
    const { receivers, tenants, endpointIds } = workload
    const createEndpoint = options.createEndpoint ?? sender.createEndpoint.bind(sender)
    const remainingTenants = tenants.entries()
    async function createEndpoints(): Promise<void> {
      for (const [index, tenant] of remainingTenants) {
        const origin = options.origins[index % options.origins.length] as string
        for (let endpointIndex = 0; endpointIndex < receivers.tracker.fanOut; endpointIndex++) {
          endpointIds.push(await createEndpoint(tenant, receivers.getUrl(origin, endpointIndex)))
        }
      }
    }
    await Promise.all(Array.from({ length: SETUP_CONCURRENCY }, createEndpoints))
    workload.#templates.push(...tenants.map((tenant) => workload.#buildTemplate(tenant)))
    return workload
  }

  /**
   * Sends one publish request. After a 429 or 503, retries after `Retry-After` unless that is past
   * `deadline`.
   */
  async publish(connection: Connection, deadline = Number.POSITIVE_INFINITY): Promise<void> {
    const template = this.#templates[this.#nextTemplateIndex++ % this.#templates.length] as RequestTemplate
    const request = Buffer.from(template.bytes)
    const firstSequence = this.receivers.tracker.trackEvents(this.batchSize)
    for (const [index, endOffset] of template.markerEndOffsets.entries()) {
      const digits = String(firstSequence + index)
      request.write(digits, endOffset - digits.length, 'latin1')
    }
    for (;;) {
      const { status, head, body } = await connection.send(request)
      if (status < 300) return
      if (status !== 429 && status !== 503)
        throw new Error(`A publish request returned status ${status}: ${body}`)
      this.rejectionCount++
      const retryAfterMs = 1000 * Number(/\r\nretry-after: *(\d+)/i.exec(head)?.[1] ?? 1)
      const remainingMs = deadline - performance.now()
      await sleep(Math.max(0, Math.min(retryAfterMs, remainingMs)))
      if (retryAfterMs >= remainingMs)
        return this.receivers.tracker.untrackEvents(firstSequence, this.batchSize)
    }
  }

  #buildTemplate(tenant: string): RequestTemplate {
    const event: BenchEvent = { tenant, type: this.#type, data: createPayload(this.payloadBytes) }
    const request =
      this.batchSize === 1
        ? this.sender.buildPublishRequest(event)
        : this.sender.buildBatchRequest?.(Array(this.batchSize).fill(event))
    if (!request) throw new Error('batchSize is above 1, but the sender has no batch API.')
    const bytes = serializePostRequest(this.sender.url, request)
    const markerEndOffsets: number[] = []
    for (let offset = bytes.indexOf(MARKER); offset >= 0; offset = bytes.indexOf(MARKER, offset + 1)) {
      markerEndOffsets.push(offset + MARKER.length + MARKER_DIGITS)
    }
    return { bytes, markerEndOffsets }
  }
}
