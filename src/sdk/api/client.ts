import type { AnyEvents } from '../events.ts'
import type { List } from './list.ts'
import { createBodyMethod, createIdAndBodyMethod, createIdMethod, createListMethod } from './methods.ts'
import {
  type EventInput,
  type EventTypeDefinition,
  generateIdempotencyKey,
  serializeBatch,
  serializeEndpoint,
  serializeEvent,
  serializeEventType,
  type WithRawFilter,
} from './request-bodies.ts'
import { type CallOptions, type ClientOptions, type OperationQuery, Transport } from './transport.ts'
import type * as Api from './types.ts'

/** Has a method for every operation of the HTTP API. Field names are the API's. */
export class ApiClient<Events extends object = AnyEvents> {
  readonly endpoints
  readonly events
  readonly deliveries
  readonly refusals
  readonly jobs
  readonly notifications
  readonly eventTypes
  readonly tenants
  readonly portalLinks
  readonly apiKeys
  readonly audit
  private readonly transport: Transport

  constructor(clientOptions: ClientOptions = {}) {
    const transport = new Transport(clientOptions)
    this.transport = transport

    this.endpoints = {
      create: async (
        settings: WithRawFilter<Api.EndpointCreate>,
        options?: CallOptions,
      ): Promise<Api.CreatedEndpoint> =>
        transport.callOperation('createEndpoint', { body: serializeEndpoint(settings) }, options),
      list: createListMethod(transport, 'listEndpoints'),
      get: createIdMethod(transport, 'getEndpoint'),
      update: async (
        id: string,
        update: WithRawFilter<Api.EndpointUpdate>,
        options?: CallOptions,
      ): Promise<Api.Endpoint> =>
        transport.callOperation('updateEndpoint', { path: [id], body: serializeEndpoint(update) }, options),
      delete: createIdMethod(transport, 'deleteEndpoint'),
      rotateSecret: createIdAndBodyMethod(transport, 'rotateSecret'),
      test: (id: string, options?: CallOptions): Promise<Api.TestResult> =>
        transport.callOperation('testEndpoint', { path: [id], serverWaitMs: 30_000 }, options),
      recover: createIdAndBodyMethod(transport, 'recoverEndpoint'),
      replay: createIdAndBodyMethod(transport, 'replayEndpoint'),
      async pull(
        id: string,
        body: Api.PullRequest = {},
        options?: CallOptions,
      ): Promise<Api.PulledDelivery[]> {
        const serverWaitMs = (body.wait_seconds ?? 0) * 1000
        return (await transport.callOperation('pullDeliveries', { path: [id], body, serverWaitMs }, options))
          .data
      },
      ack: (id: string, delivery_ids: string[], options?: CallOptions): Promise<{ acknowledged: number }> =>
        transport.callOperation(
          'acknowledgeDeliveries',
          { path: [id], body: { delivery_ids }, isIdempotent: true },
          options,
        ),
    }

    this.events = {
      /** Retries use the event's `idempotency_key`, or a key generated for this call. */
      async publish(event: EventInput<Events>, options?: CallOptions): Promise<Api.Receipt> {
        const body = serializeEvent(event as EventInput, generateIdempotencyKey())
        return transport.callOperation('publishEvent', { body, isIdempotent: true }, options)
      },
      /** Publishes all events atomically. Retries use idempotency keys, as in `publish`. */
      async publishBatch(
        events: readonly EventInput<Events>[],
        options?: CallOptions,
      ): Promise<Api.Receipt[]> {
        const body = serializeBatch(events as readonly EventInput[])
        return (await transport.callOperation('publishBatch', { body, isIdempotent: true }, options)).data
      },
      list: createListMethod(transport, 'listEvents'),
      get: createIdMethod(transport, 'getEvent'),
    }

    this.deliveries = {
      list: createListMethod(transport, 'listDeliveries'),
      get: createIdMethod(transport, 'getDelivery'),
      retry: createIdMethod(transport, 'retryDelivery'),
    }

    this.refusals = {
      list: createListMethod(transport, 'listRefusals'),
      get: createIdMethod(transport, 'getRefusal'),
      retry: createIdMethod(transport, 'retryRefusal'),
      discard: createIdMethod(transport, 'discardRefusal'),
    }

    this.jobs = {
      list: createListMethod(transport, 'listJobs'),
      get: createIdMethod(transport, 'getJob'),
      cancel: createIdMethod(transport, 'cancelJob'),
    }

    this.notifications = {
      list: createListMethod(transport, 'listNotifications'),
      markRead: createIdMethod(transport, 'readNotification'),
    }

    this.eventTypes = {
      put: async (
        name: string,
        definition: EventTypeDefinition = {},
        options?: CallOptions,
      ): Promise<Api.EventType> =>
        transport.callOperation(
          'putEventType',
          { path: [name], body: serializeEventType(definition) },
          options,
        ),
      list: createListMethod(transport, 'listEventTypes'),
      get: createIdMethod(transport, 'getEventType'),
      delete: createIdMethod(transport, 'deleteEventType'),
    }

    this.tenants = {
      list: createListMethod(transport, 'listTenants'),
      get: createIdMethod(transport, 'getTenant'),
      update: createIdAndBodyMethod(transport, 'updateTenant'),
      erase: createIdMethod(transport, 'eraseTenant'),
    }

    this.portalLinks = {
      /** `id` is the tenant id. */
      create: createIdAndBodyMethod(transport, 'createPortalLink'),
      list: (
        tenant: string,
        query?: OperationQuery<'listPortalLinks'>,
        options?: CallOptions,
      ): List<Api.PortalLink> => createListMethod(transport, 'listPortalLinks', [tenant])(query, options),
      delete: (tenant: string, id: string, options?: CallOptions): Promise<void> =>
        transport.callOperation('deletePortalLink', { path: [tenant, id] }, options),
    }

    this.apiKeys = {
      create: createBodyMethod(transport, 'createApiKey'),
      list: createListMethod(transport, 'listApiKeys'),
      delete: createIdMethod(transport, 'deleteApiKey'),
    }

    this.audit = { list: createListMethod(transport, 'listAudit') }
  }

  stats(query?: OperationQuery<'getStats'>, options?: CallOptions): Promise<Api.Stats> {
    return this.transport.callOperation('getStats', { query }, options)
  }

  overview(options?: CallOptions): Promise<Api.Overview> {
    return this.transport.callOperation('getOverview', {}, options)
  }

  /** Describes the API key or portal link that this client authenticates with. */
  me(options?: CallOptions): Promise<Api.Caller> {
    return this.transport.callOperation('getCaller', {}, options)
  }
}
