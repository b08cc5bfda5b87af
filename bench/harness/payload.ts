import { createHash } from 'node:crypto'
import { EVENT_TYPE } from '../sender.ts'

/** Precedes each event's sequence number inside a JSON string, so that re-serialising cannot separate them. */
export const MARKER = Buffer.from('benchseq')
export const MARKER_DIGITS = 10
export const KB = 1024
export const MIB = 1024 * 1024

export function formatMarker(sequenceNumber: number): string {
  return `${MARKER}${String(sequenceNumber).padStart(MARKER_DIGITS, '0')}`
}

const DEAL = {
  title: 'Renovação anual, plano Empresa',
  currency: 'BRL',
  amount: 18450.75,
  closed_at: '2027-01-02T12:00:00.000Z',
  owner: { id: 2, team: 'inside-sales', email: 'sales@example.com' },
  company: {
    id: 48213,
    domain: 'example.com',
    address: { city: 'São Paulo', state: 'SP', postal_code: '01310-100', country: 'BR' },
  },
  tags: ['renewal', 'annual', 'priority'],
  custom_fields: { source: 'referral', seats: 120, trial: false, lost_reason: null },
}

function createLineItem(index: number): object {
  // Pseudorandom values, so that database compression gains no more than on real payloads.
  const digest = createHash('sha256').update(String(index)).digest()
  return {
    sku: digest.toString('hex', 0, 8),
    name: `Licence ${index}`,
    quantity: 1 + (digest.readUInt8(8) % 20),
    price: { amount: digest.readUInt16BE(9) / 100, currency: 'BRL' },
  }
}

const payloadsBySize = new Map<number, string>()

/** Returns nested JSON of exactly `bytes` bytes that contains the marker of event 0. */
export function createPayload(bytes: number): string {
  const cachedPayload = payloadsBySize.get(bytes)
  if (cachedPayload) return cachedPayload
  const items: object[] = []
  const data = { reference: formatMarker(0), stage: 'won', ...(bytes >= KB ? DEAL : {}), items, notes: '' }
  const getJsonBytes = (value: object): number => Buffer.byteLength(JSON.stringify(value))
  for (let remainingBytes = bytes - getJsonBytes(data); ; ) {
    const item = createLineItem(items.length)
    remainingBytes -= getJsonBytes(item) + 1
    if (remainingBytes < 0) break
    items.push(item)
  }
  data.notes = ''.padEnd(bytes - getJsonBytes(data), 'Signed after the second call. ')
  const text = JSON.stringify(data)
  payloadsBySize.set(bytes, text)
  return text
}

/** Returns a delivery's request body with `bytes` bytes of data. */
export function createDeliveryBody(bytes: number): string {
  return `{"id":"evt_1","type":"${EVENT_TYPE}","data":${createPayload(bytes)}}`
}

export function formatSize(bytes: number): string {
  if (bytes >= MIB) return `${bytes / MIB} MiB`
  return bytes >= KB ? `${bytes / KB} KB` : `${bytes} B`
}
