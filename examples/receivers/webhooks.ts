import { createHandler, memoryStore } from 'lacre/sdk'

export const webhooks = createHandler<{ 'deal.won': { amount: number } }>({
  secret: process.env.WEBHOOK_SECRET,
  store: memoryStore(),
  on: {
    'deal.won': (event) => console.log('received', event.type, event.id),
  },
})
