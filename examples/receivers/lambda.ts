import { toLambda } from 'lacre/sdk'
import { webhooks } from './webhooks.ts'

export const handler = toLambda(webhooks)
