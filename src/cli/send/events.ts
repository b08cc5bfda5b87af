import { type EventDraft, validateEvent } from '../../domain/event-input.ts'
import { readEventBody } from '../../domain/json/publish-body.ts'
import { LIMITS } from '../../domain/limits.ts'
import { Problem } from '../../domain/problem.ts'
import { InvalidLineError, type Line } from './lines.ts'

const BUCKET_COUNT = 2 ** 16

export interface LineEvent {
  lineNumber: number
  /** The original bytes of the line, without the closing brace. */
  bodyPrefix: Buffer
  /** The added fields, and the closing brace. */
  bodySuffix: string
  size: number
  /** A hash of the tenant, so all events of a tenant are in one bucket. */
  bucket: number
  hasExplicitKey: boolean
}

/** FNV-1a. It must never change, because the idempotency keys of a resumed run depend on it. */
function getTenantBucket(tenant: string): number {
  let hash = 0x811c9dc5
  for (let index = 0; index < tenant.length; index++)
    hash = Math.imul(hash ^ tenant.charCodeAt(index), 0x01000193)
  return (hash ^ (hash >>> 16)) & (BUCKET_COUNT - 1)
}

function parseEventDraft({ number, bytes }: Line): EventDraft | undefined {
  try {
    return validateEvent(readEventBody(bytes), '', LIMITS.batchBytes)
  } catch (error) {
    if (!(error instanceof Problem)) throw error
    const text = bytes.toString().trim()
    if (text === '') return undefined
    if (!error.field && /}\s*\r\s*{/.test(text))
      throw new InvalidLineError(
        number,
        'The events are separated by CR alone. Save the file with LF or CRLF.',
      )
    const hint = error.field ? '' : ' Each line must be one event, such as {"type":"deal.won","data":{}}.'
    throw new InvalidLineError(number, error.message + hint)
  }
}

/**
 * Returns a function that validates a line by the server's rules and assigns its idempotency key. The key
 * numbers the events in a tenant's bucket, not the lines, so removing a rejected line changes no key that was
 * sent. `defaultTenant` applies to lines without a tenant; `keyTenant` is the only tenant that the API key
 * may use.
 */
export function createEventParser(
  runName: string,
  defaultTenant: string,
  keyTenant: string | null,
): (line: Line) => LineEvent | undefined {
  const eventCountsByBucket = new Float64Array(BUCKET_COUNT)
  const tenantField = `,"tenant":${JSON.stringify(defaultTenant)}`
  return (line) => {
    const draft = parseEventDraft(line)
    if (!draft) return undefined
    const { tenant = defaultTenant } = draft
    if (keyTenant !== null && tenant !== keyTenant)
      throw new InvalidLineError(line.number, `This key may only publish for the tenant ${keyTenant}.`)
    const bucket = getTenantBucket(tenant)
    const hasExplicitKey = draft.idempotency_key !== null
    const sequenceNumber = (eventCountsByBucket[bucket] as number) + 1
    eventCountsByBucket[bucket] = sequenceNumber
    const keyField = hasExplicitKey
      ? ''
      : `,"idempotency_key":"${runName}-${sequenceNumber.toString(36).padStart(6, '0')}"`
    const bodySuffix = `${draft.tenant === undefined ? tenantField : ''}${keyField}}`
    const bodyPrefix = line.bytes.subarray(line.bytes.indexOf(0x7b), line.bytes.lastIndexOf(0x7d))
    return {
      lineNumber: line.number,
      bodyPrefix,
      bodySuffix,
      size: line.bytes.length + 1,
      bucket,
      hasExplicitKey,
    }
  }
}
