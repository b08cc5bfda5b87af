import { randomBytes } from 'node:crypto'
import type { IncomingMessage, ServerResponse } from 'node:http'
import { handleFetchRequest } from './api/fetch.ts'
import type { Receipt } from './domain/event.ts'
import { createEventDraft, type EventInput } from './domain/event-input.ts'
import { ApiClient } from './sdk/api/client.ts'
import { startNode } from './server/start-node.ts'
import type { Dependencies } from './server/start-service.ts'
import { createBuiltInAdmin } from './service/authenticator.ts'
import { publishBatch, publishEvent } from './service/events.ts'
import { readSettings, type SettingsInput } from './settings/read.ts'

export { Problem } from './domain/problem.ts'
export type { ProblemCode } from './domain/problem-codes.ts'
export type { ProblemReason } from './domain/problem-reasons.ts'
export type { Clock } from './lib/clock.ts'
export { StartError } from './lib/errors.ts'
export type { Logger as Log } from './lib/logger.ts'
export { publish, type Transaction } from './outbox.ts'
export type { Resolver } from './transports/network/resolver.ts'
export type { EventInput, Receipt }

/** The flags of `lacre serve` in camel case. Environment variables are not read. */
export type LacreOptions = SettingsInput & Dependencies

export interface EmbeddedLacre {
  /** Resolves once the event is on disk. Rejects with a `Problem`. */
  publish(event: EventInput): Promise<Receipt>
  /** Publishes all of `events` or none. */
  publishBatch(events: readonly EventInput[]): Promise<Receipt[]>
  /** The typed client, with the admin role and without a socket. Its methods reject with a `LacreApiError`. */
  api: ApiClient
  /** The API and the portal, for `node:http` or Express. Mount it before any body parser. */
  handler(request: IncomingMessage, response: ServerResponse): void
  /** The API and the portal, as a Fetch handler. */
  fetch(input: string | URL | Request, init?: RequestInit): Promise<Response>
  /** Serves the API and the portal on `host` and `port`, and resolves to that URL. */
  listen(): Promise<string>
  /** Finishes and records the attempts in flight, then releases all resources. */
  close(): Promise<void>
}

/**
 * Runs the whole service inside this process. It delivers events until `close()`.
 *
 * @example
 * const lacre = await createLacre({ dataDir: './webhooks', brand: 'Routa' })
 * await lacre.publish({ tenant: 'acme', type: 'deal.won', data: { amount: 1200 } })
 */
export async function createLacre({
  clock,
  resolver,
  log,
  ...settingsInput
}: LacreOptions = {}): Promise<EmbeddedLacre> {
  const settings = readSettings(settingsInput)
  const { service, app, listen, close } = await startNode(settings, { clock, resolver, log })
  const call = { service, caller: createBuiltInAdmin('library') }
  const fetch: EmbeddedLacre['fetch'] = (input, init) => handleFetchRequest(app, new Request(input, init))
  const apiKey = randomBytes(24).toString('hex')
  service.authenticator.addBuiltInKey(apiKey, 'library')
  // Without `publicUrl`, a portal link uses the request's host, so `listen` updates `baseUrl`.
  const clientOptions = { apiKey, baseUrl: 'http://localhost', fetch }
  return {
    api: new ApiClient(clientOptions),
    publish: async (event) => publishEvent(call, createEventDraft(event, '', settings.maxDataSize)),
    publishBatch: (events) => publishBatch(call, events, createEventDraft),
    handler: (request, response) => app.routing(request, response),
    fetch,
    async listen() {
      clientOptions.baseUrl = await listen()
      return clientOptions.baseUrl
    },
    close,
  }
}
