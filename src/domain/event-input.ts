import { getErrorMessage } from '../lib/errors.ts'
import { formatTime, parseTime } from '../lib/time-format.ts'
import { extractJsonBytes } from './json/document.ts'
import { LIMITS } from './limits.ts'
import { Problem } from './problem.ts'

// Validation of published events, shared by the API, the embedded library and the outbox.

export const EVENT_TYPE_CHARACTERS = 'A-Za-z0-9_.:/-'
/** Excludes control characters and lone surrogates, which a database cannot store. */
export const PLAIN_TEXT_PATTERN = '^[^\\u0000-\\u001f\\u007f\\ud800-\\udfff]*$'

export const EVENT_TYPE_PATTERN = new RegExp(`^[${EVENT_TYPE_CHARACTERS}]+$`)
const PLAIN_TEXT_REGEXP = new RegExp(PLAIN_TEXT_PATTERN, 'u')
const MAY_EXCEED_DEPTH_PATTERN = new RegExp(`^(?:[^[{]*[[{]){${LIMITS.dataDepth + 1}}`)
const EVENT_FIELDS = new Set(['type', 'data', 'tenant', 'timestamp', 'idempotency_key'])
const EVENT_INPUT_FIELDS = new Set([...EVENT_FIELDS, 'rawData'])

/** A validated event that is not stored yet. */
export interface EventDraft<Data = Buffer> {
  /** Set only by the outbox, which has already returned the id to its caller. */
  id?: string
  tenant: string | undefined
  type: string
  timestamp: string | undefined
  idempotency_key: string | null
  /** JSON text, exactly as published. */
  data: Data
  size: number
}

export type TenantEvent = EventDraft & { tenant: string }

/** An event passed to the library: `data` is any JSON value, or `rawData` is JSON text to send verbatim. */
export type EventInput = {
  type: string
  tenant?: string | undefined
  timestamp?: string | Date | undefined
  idempotency_key?: string | undefined
} & ({ data: unknown; rawData?: never } | { rawData: string; data?: never })

function validateText(value: unknown, field: string, maxLength: number): string {
  if (typeof value !== 'string')
    throw value === undefined
      ? new Problem('required', { field })
      : new Problem('wrong_type', { field, types: ['string'] })
  if (value === '') throw new Problem('empty', { field })
  // `maxLength` counts code points, each of which is one or two UTF-16 code units.
  if (value.length > maxLength && (value.length > 2 * maxLength || [...value].length > maxLength)) {
    throw new Problem('too_long', { field, limit: maxLength })
  }
  if (!PLAIN_TEXT_REGEXP.test(value)) throw new Problem('control_characters', { field })
  return value
}

export function validateIdempotencyKey(value: unknown, field: string): string {
  return validateText(value, field, LIMITS.idempotencyKeyLength)
}

export function validateTime(value: unknown, field: string): number {
  const time = typeof value === 'string' ? parseTime(value) : Number.NaN
  if (Number.isNaN(time)) throw new Problem('invalid_time', { field })
  return time
}

export function validateBatchLength(eventCount: number): void {
  if (eventCount > LIMITS.batchEvents)
    throw new Problem('too_many_items', { field: 'events', limit: LIMITS.batchEvents })
}

/**
 * Validates that `value` is an object with only `allowedNames`. `path` is '' for the body, or a prefix such
 * as `events[3].`.
 */
export function validateFieldNames(
  value: unknown,
  allowedNames: Set<string>,
  path: string,
): Record<string, unknown> {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) {
    throw path
      ? new Problem('wrong_type', { field: path.slice(0, -1), types: ['object'] })
      : new Problem('body_not_object')
  }
  for (const name in value) {
    if (!allowedNames.has(name)) throw new Problem('unknown_field', { field: path + name.slice(0, 100) })
  }
  return value as Record<string, unknown>
}

function validateFieldValues<Data extends string | Buffer>(
  { tenant, timestamp, idempotency_key, type: rawType }: Record<string, unknown>,
  data: Data | undefined,
  path: string,
  maxDataBytes: number,
): EventDraft<Data> {
  const type = validateText(rawType, `${path}type`, LIMITS.typeLength)
  if (!EVENT_TYPE_PATTERN.test(type)) throw new Problem('invalid_event_type', { field: `${path}type` })
  if (data === undefined) throw new Problem('required', { field: `${path}data` })
  const size = Buffer.byteLength(data)
  if (size > maxDataBytes) {
    throw new Problem('data_too_large', { field: `${path}data`, size, limit: maxDataBytes })
  }
  const time = timestamp instanceof Date ? timestamp.toJSON() : timestamp
  return {
    tenant: tenant === undefined ? undefined : validateText(tenant, `${path}tenant`, LIMITS.tenantLength),
    type,
    timestamp: time === undefined ? undefined : formatTime(validateTime(time, `${path}timestamp`)),
    idempotency_key:
      idempotency_key === undefined
        ? null
        : validateIdempotencyKey(idempotency_key, `${path}idempotency_key`),
    data,
    size,
  }
}

/** `value.data` must already be a buffer of valid JSON. */
export function validateEvent(value: unknown, path: string, maxDataBytes: number): EventDraft {
  const fields = validateFieldNames(value, EVENT_FIELDS, path)
  return validateFieldValues(fields, fields.data as Buffer | undefined, path, maxDataBytes)
}

function serializeData(data: unknown, field: string): string | undefined {
  try {
    return JSON.stringify(data)
  } catch (error) {
    throw new Problem('data_not_serializable', {
      field,
      message: getErrorMessage(error).split('\n')[0] as string,
    })
  }
}

function getDataJson({ data, rawData }: Record<string, unknown>, path: string): string | Buffer | undefined {
  if (rawData === undefined) {
    const json = serializeData(data, `${path}data`)
    // The output of `JSON.stringify` is valid JSON, so it is scanned only if it may exceed the depth limit.
    return json !== undefined && MAY_EXCEED_DEPTH_PATTERN.test(json)
      ? extractJsonBytes(Buffer.from(json))
      : json
  }
  if (data !== undefined || typeof rawData !== 'string' || !rawData.isWellFormed())
    throw new Problem('invalid_raw_data', { field: `${path}rawData` })
  return extractJsonBytes(Buffer.from(rawData))
}

/** Returns `data` as a string or a buffer, whichever validation produced, to avoid a conversion. */
export function validateEventInput(
  input: EventInput,
  path: string,
  maxDataBytes: number,
): EventDraft<string | Buffer> {
  const fields = validateFieldNames(input, EVENT_INPUT_FIELDS, path)
  return validateFieldValues(fields, getDataJson(fields, path), path, maxDataBytes)
}

export function createEventDraft(input: EventInput, path: string, maxDataBytes: number): EventDraft {
  const draft = validateEventInput(input, path, maxDataBytes)
  if (typeof draft.data === 'string') draft.data = Buffer.from(draft.data)
  return draft as EventDraft
}
