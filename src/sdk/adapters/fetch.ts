import type { WebhookHandler } from '../handler/create-handler.ts'
import { createParsedBodyError } from '../verify/arguments.ts'

// Uses a reader because `ReadableStream` is not async iterable in every runtime.
async function* readChunks(request: Request): AsyncGenerator<Uint8Array> {
  if (request.bodyUsed) throw createParsedBodyError()
  const reader = request.body?.getReader()
  if (!reader) return
  try {
    for (let result = await reader.read(); !result.done; result = await reader.read()) yield result.value
  } finally {
    reader.releaseLock()
  }
}

/**
 * For Next.js, Hono, Cloudflare Workers, Deno and Bun.
 *
 * @example export const POST = toFetch(handler)
 */
export function toFetch(handler: WebhookHandler): (request: Request) => Promise<Response> {
  return async (request) => {
    const { method, headers } = request
    const response = await handler({ method, headers, body: () => readChunks(request) })
    return new Response(response.body, { status: response.status, headers: response.headers })
  }
}
