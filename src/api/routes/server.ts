import { Type } from '@sinclair/typebox'
import { METRICS_CONTENT_TYPE, renderMetrics } from '../../service/metrics.ts'
import { assertReady } from '../../service/readiness.ts'
import { buildOpenApiDocument } from '../openapi/document.ts'
import { loadReferencePage } from '../reference-page.ts'
import { ADMIN_ROLES, defineRoute, type Route } from '../route.ts'
import { createEnumSchema, createObjectSchema } from '../schema.ts'

const Health = createObjectSchema(
  { status: createEnumSchema(['ok'], { description: 'The check passed.' }) },
  'Health',
  'The result of a passed health check.',
)

export function createServerRoutes(getRoutes: () => readonly Route[]): Route[] {
  let openApiDocument: object | undefined
  return [
    defineRoute({
      id: 'getHealth',
      method: 'GET',
      path: '/healthz',
      summary: 'Check liveness',
      description: 'Responds with 200 as long as the process handles requests.',
      roles: null,
      response: Health,
      handle: async () => ({ status: 'ok' as const }),
    }),
    defineRoute({
      id: 'getReadiness',
      method: 'GET',
      path: '/readyz',
      summary: 'Check readiness',
      description:
        'Responds with 200 if this node can accept and deliver an event, and with 503 if the database or ' +
        'the dispatcher has stalled.',
      roles: null,
      response: Health,
      handle: ({ service }) => assertReady(service).then(() => ({ status: 'ok' as const })),
    }),
    defineRoute({
      id: 'getMetrics',
      method: 'GET',
      path: '/metrics',
      summary: 'Get metrics',
      description: 'Returns the metrics of this node in the Prometheus text format.',
      roles: ADMIN_ROLES,
      response: Type.String(),
      contentType: METRICS_CONTENT_TYPE,
      handle: ({ service }) => renderMetrics(service),
    }),
    defineRoute({
      id: 'getOpenApi',
      method: 'GET',
      path: '/openapi.json',
      summary: 'Get the OpenAPI document',
      description: 'Returns the OpenAPI 3.1 description of this API.',
      roles: null,
      response: Type.Unsafe<object>({ type: 'object' }),
      async handle({ service }) {
        openApiDocument ??= buildOpenApiDocument(getRoutes(), service.version)
        return openApiDocument
      },
    }),
    defineRoute({
      id: 'getReference',
      method: 'GET',
      path: '/docs',
      summary: 'Get the API reference',
      description:
        'Returns this reference as an HTML page. A node with the role `delivery` does not serve it.',
      roles: null,
      response: Type.String(),
      contentType: 'text/html; charset=utf-8',
      async handle({ reply }) {
        const { html, headers } = await loadReferencePage()
        reply.headers(headers)
        return html
      },
    }),
  ]
}
