/** The default type map: any event type, with unknown data. */
export type AnyEvents = Record<string, unknown>

export interface PublishedEvent<Type extends string = string, Data = unknown> {
  id: string
  type: Type
  /** Equal to `type`. */
  event: Type
  /** When the event happened, in RFC 3339. */
  timestamp: string
  data: Data
}

/** The event that "Send a test" sends. It has no id. */
export interface TestEvent {
  id?: undefined
  type: 'test'
  event: 'test'
  timestamp: string
  data: Record<string, unknown>
}

/**
 * A union discriminated by `type`, built from a map of event types to their data.
 *
 * @example
 * type Event = WebhookEvent<{ 'deal.won': { amount: number } }>
 */
export type WebhookEvent<Events extends object = AnyEvents> =
  { [Type in keyof Events & string]: PublishedEvent<Type, Events[Type]> }[keyof Events & string] | TestEvent
