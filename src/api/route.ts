import type { Static, TObject, TSchema } from '@sinclair/typebox'
import type { FastifyReply, FastifyRequest } from 'fastify'
import type { Role } from '../domain/access.ts'
import type { CallContext } from '../service/service.ts'

export const ADMIN_ROLES: readonly Role[] = ['admin']
export const PUBLISH_ROLES: readonly Role[] = ['admin', 'publish']
export const MANAGE_ROLES: readonly Role[] = ['admin', 'manager']
export const READ_ROLES: readonly Role[] = ['admin', 'manager', 'viewer']

export interface RouteInput<Params, Query, Body> extends CallContext {
  params: Params
  query: Query
  body: Body
  request: FastifyRequest
  reply: FastifyReply
}

/** One operation. Its authorization, validation, OpenAPI entry and reference section all derive from this. */
export interface Route<
  Params extends TObject = TObject,
  Query extends TObject = TObject,
  Body extends TSchema = TSchema,
  Response extends TSchema = TSchema,
> {
  id: string
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE'
  /** A path parameter is written as `{name}`. */
  path: string
  /** The heading of the operation in the API reference. */
  summary: string
  /** Markdown, without links to other pages: the reference is also served alone. */
  description: string
  /** Null if the route needs no key. */
  roles: readonly Role[] | null
  params?: Params
  query?: Query
  headers?: TObject
  body?: Body
  /** Replaces `JSON.parse`. */
  readBody?(bytes: Buffer): unknown
  /** If set, `handle` validates the body with the rules of `event-input.ts`, and `body` only documents it. */
  publishMode?: 'single' | 'batch'
  /** Defaults to 200 if `response` is set, and to 204 otherwise. */
  status?: 201 | 202
  response?: Response
  /** The response contains `RawJson` values. */
  hasRawJson?: true
  /** Set for a response that is text instead of JSON. */
  contentType?: string
  handle(input: RouteInput<Static<Params>, Static<Query>, Static<Body>>): Promise<Static<Response>>
}

export function defineRoute<
  Params extends TObject,
  Query extends TObject,
  Body extends TSchema,
  Response extends TSchema,
>(definition: Route<Params, Query, Body, Response>): Route {
  return definition as unknown as Route
}

export function getSuccessStatus({ status, response }: Route): number {
  return status ?? (response ? 200 : 204)
}
