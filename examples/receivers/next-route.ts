import { toFetch } from 'lacre/sdk'

export async function POST(request: Request): Promise<Response> {
  const { webhooks } = await import('./webhooks.ts')
  return toFetch(webhooks)(request)
}
