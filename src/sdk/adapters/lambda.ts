import { decodeBase64 } from '../bytes.ts'
import type { WebhookHandler } from '../handler/create-handler.ts'
import type { HeaderValue } from '../verify/headers.ts'

/** An event from API Gateway (payload 1.0 or 2.0), a function URL or a load balancer. */
export interface LambdaEvent {
  httpMethod?: string
  requestContext?: object
  headers?: Record<string, HeaderValue> | null
  multiValueHeaders?: Record<string, HeaderValue> | null
  body?: string | null
  isBase64Encoded?: boolean
}

export interface LambdaResult {
  statusCode: number
  headers: Record<string, string>
  body: string
  isBase64Encoded: false
}

/** @example export const handler = toLambda(createHandler({ secret, on })) */
export function toLambda(handler: WebhookHandler): (event: LambdaEvent) => Promise<LambdaResult> {
  return async (event) => {
    const context = event.requestContext as { http?: { method?: string } } | undefined
    const eventBody = event.body ?? ''
    const { status, headers, body } = await handler({
      method: event.httpMethod ?? context?.http?.method,
      headers: { ...event.headers, ...event.multiValueHeaders },
      body: () => (event.isBase64Encoded ? (decodeBase64(eventBody) ?? eventBody) : eventBody),
    })
    return { statusCode: status, headers, body, isBase64Encoded: false }
  }
}
