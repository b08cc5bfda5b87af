import type { EventMessage } from './event.ts'

const CLOSING_BRACE = 0x7d

// Ids, types and timestamps contain no character that needs escaping in JSON.
function formatEnvelopeFields(type: string, timestamp: string): string {
  return `"event":"${type}","type":"${type}","timestamp":"${timestamp}","data":`
}

/** A serialized event. It is built once, and shared by all its deliveries and signatures. */
export class EventPayload {
  readonly #envelopeBytes: Buffer
  readonly #dataOffset: number

  constructor({ id, type, timestamp, data }: Omit<EventMessage, 'data'> & { data: string | Uint8Array }) {
    const prefix = `{"id":"${id}",${formatEnvelopeFields(type, timestamp)}`
    // Copies `data`, which may be a small slice that would keep a large request buffer in memory.
    const bytes = Buffer.allocUnsafe(prefix.length + Buffer.byteLength(data) + 1)
    bytes.write(prefix, 'latin1')
    if (typeof data === 'string') bytes.write(data, prefix.length)
    else bytes.set(data, prefix.length)
    bytes[bytes.length - 1] = CLOSING_BRACE
    this.#envelopeBytes = bytes
    this.#dataOffset = prefix.length
  }

  getBody(hasEnvelope: boolean): Buffer {
    return hasEnvelope ? this.#envelopeBytes : this.#envelopeBytes.subarray(this.#dataOffset, -1)
  }
}

export function buildTestBody(timestamp: string, data: object): Buffer {
  return Buffer.from(`{${formatEnvelopeFields('test', timestamp)}${JSON.stringify(data)}}`)
}
