import { List, type Page } from './list.ts'
import type {
  CallOptions,
  OperationBody,
  OperationId,
  OperationQuery,
  OperationResponse,
  Transport,
} from './transport.ts'

// Factories for the common method signatures: path ids, then a body or a query, then `CallOptions`.

/** `body` is optional if `Body` has no required field. */
type BodyArguments<Body> = object extends Body
  ? [body?: Body, options?: CallOptions]
  : [body: Body, options?: CallOptions]

export type OperationItem<Id extends OperationId> =
  OperationResponse<Id> extends Page<infer Item> ? Item : never
type OperationResult<Id extends OperationId> = Promise<OperationResponse<Id>>

export type IdMethod<Id extends OperationId> = (id: string, options?: CallOptions) => OperationResult<Id>
export type BodyMethod<Id extends OperationId> = (
  ...args: BodyArguments<OperationBody<Id>>
) => OperationResult<Id>
export type IdAndBodyMethod<Id extends OperationId> = (
  id: string,
  ...args: BodyArguments<OperationBody<Id>>
) => OperationResult<Id>
export type ListMethod<Id extends OperationId> = (
  query?: OperationQuery<Id>,
  options?: CallOptions,
) => List<OperationItem<Id>>

export function createIdMethod<Id extends OperationId>(transport: Transport, operation: Id): IdMethod<Id> {
  return (id, options) => transport.callOperation(operation, { path: [id] }, options)
}

export function createBodyMethod<Id extends OperationId>(
  transport: Transport,
  operation: Id,
): BodyMethod<Id> {
  return (...[body, options]) => transport.callOperation(operation, { body }, options)
}

export function createIdAndBodyMethod<Id extends OperationId>(
  transport: Transport,
  operation: Id,
): IdAndBodyMethod<Id> {
  return (id, ...[body, options]) => transport.callOperation(operation, { path: [id], body }, options)
}

export function createListMethod<Id extends OperationId>(
  transport: Transport,
  operation: Id,
  path: string[] = [],
): ListMethod<Id> {
  return (filters, options) =>
    new List((cursor) => {
      const query = { ...filters, ...(cursor && { cursor }) } as OperationQuery<Id>
      return transport.callOperation(operation, { path, query }, options) as Promise<Page<OperationItem<Id>>>
    })
}
