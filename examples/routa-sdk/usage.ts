/** What a customer of Routa writes. */
import { Routa } from './index.ts'

const routa = new Routa()

export async function describeWebhook(rawBody: string, signature: string, secret: string): Promise<string> {
  const event = await routa.webhooks.constructEvent(rawBody, signature, secret)
  switch (event.type) {
    case 'message.delivered':
      return `${event.data.message_id} arrived at ${event.data.delivered_at}`
    case 'message.failed':
      return `${event.data.message_id} failed: ${event.data.reason}`
    case 'test':
      return 'The endpoint works'
  }
}
