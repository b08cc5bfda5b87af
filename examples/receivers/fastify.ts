import Fastify from 'fastify'
import { toFastify } from 'lacre/sdk'
import { webhooks } from './webhooks.ts'

export const app = Fastify()
app.register(toFastify(webhooks), { prefix: '/webhooks' })
