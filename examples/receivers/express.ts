import express from 'express'
import { toExpress } from 'lacre/sdk'
import { webhooks } from './webhooks.ts'

export const app = express()
app.post('/webhooks', toExpress(webhooks))
app.use(express.json())
