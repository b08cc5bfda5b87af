import { toHex } from '../bytes.ts'
import type { AnyEvents } from '../events.ts'
import type { EventCreate, EventTypeInput } from './types.ts'

type Payload<Data> =
  | { data: Data; rawData?: never }
  | {
      /** JSON text, sent byte for byte. */
      rawData: string
      data?: never
    }

/** An event to publish. `data` has the type that `Events` maps its `type` to. */
export type EventInput<Events extends object = AnyEvents> = Pick<
  EventCreate,
  'tenant' | 'idempotency_key'
> & {
  timestamp?: string | Date
} & { [Type in keyof Events & string]: { type: Type } & Payload<Events[Type]> }[keyof Events & string]

/** `rawSchema` and `rawExample` are JSON text, stored byte for byte. */
export type EventTypeDefinition = EventTypeInput & { rawSchema?: string; rawExample?: string }

/**
 * `rawFilter` is JSON text, so that a number that exceeds double precision is rejected instead of rounded.
 */
export type WithRawFilter<Settings> = Settings & { rawFilter?: string }

/** Prevents injection: a `rawJson` such as `1,"tenant":"x"` would add fields to the enclosing body. */
function validateRawJson(rawJson: string, name: string): string {
  try {
    const text = rawJson.trim()
    JSON.parse(text)
    if (/\p{Surrogate}/u.test(text)) throw new Error('it contains a lone surrogate')
    return text
  } catch (cause) {
    throw new TypeError(`The raw ${name} must be JSON text: ${(cause as Error).message}.`, { cause })
  }
}

function serializeWithRawFields(
  fields: Record<string, unknown>,
  rawFields: Record<string, string | undefined>,
): string {
  let json = JSON.stringify(fields)
  for (const [name, rawJson] of Object.entries(rawFields)) {
    if (rawJson === undefined) continue
    if (fields[name] !== undefined)
      throw new TypeError(`Pass ${name} either as a value or as raw JSON text, not both.`)
    json = `${json.slice(0, -1)}${json === '{}' ? '' : ','}"${name}":${validateRawJson(rawJson, name)}}`
  }
  return json
}

/** Keys start with a timestamp, so that new keys are adjacent in the server's index. */
export function generateIdempotencyKey(): string {
  return `${Date.now().toString(36)}-${toHex(crypto.getRandomValues(new Uint8Array(10)))}`
}

export function serializeEvent({ rawData, ...fields }: EventInput, generatedKey: string): string {
  return serializeWithRawFields(
    { ...fields, idempotency_key: fields.idempotency_key ?? generatedKey },
    { data: rawData },
  )
}

export function serializeBatch(events: readonly EventInput[]): string {
  const keyPrefix = generateIdempotencyKey()
  return `{"events":[${events.map((event, index) => serializeEvent(event, `${keyPrefix}-${index}`)).join(',')}]}`
}

export function serializeEventType({ rawSchema, rawExample, ...fields }: EventTypeDefinition): string {
  return serializeWithRawFields(fields, { schema: rawSchema, example: rawExample })
}

export function serializeEndpoint({ rawFilter, ...fields }: WithRawFilter<object>): string {
  return serializeWithRawFields(fields, { filter: rawFilter })
}
