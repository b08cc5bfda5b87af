import { Hono } from 'hono'
import { toFetch } from 'lacre/sdk'
import { webhooks } from './webhooks.ts'

export const app = new Hono()
app.post('/webhooks', (context) => toFetch(webhooks)(context.req.raw))
