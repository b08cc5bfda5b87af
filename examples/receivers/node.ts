import { createServer } from 'node:http'
import { toNode } from 'lacre/sdk'
import { webhooks } from './webhooks.ts'

export const server = createServer(toNode(webhooks))
