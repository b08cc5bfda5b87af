import { parseJsonLossless } from './json/document.ts'

export interface EventRecord {
  id: string
  tenant: string
  type: string
  /** The time of the event, formatted as in the request body. */
  timestamp: string
  idempotency_key: string | null
  /** The number of deliveries created when it was published. */
  delivery_count: number
  /** The size of `data`, in bytes. */
  size: number
  /** JSON text, exactly as published. */
  data: string
}

/** The fields from which a request body is built. */
export type EventMessage = Pick<EventRecord, 'id' | 'type' | 'timestamp' | 'data'>

/** The result of publishing one event. */
export interface Receipt {
  id: string
  /** The number of deliveries created. */
  deliveries: number
}

export const DEFAULT_TENANT = 'default'

/** Endpoints of this tenant receive the notifications of all other tenants. Callers cannot publish to it. */
export const OPERATOR_TENANT = 'lacre:operator'

/** Parses `json` on first use, since most endpoints have no filter. */
export function createLazyParser(json: string | Buffer): () => unknown {
  let parsed: { data: unknown } | undefined
  return () => {
    parsed ??= { data: parseJsonLossless(json.toString()) }
    return parsed.data
  }
}
