import express from 'express'
import type { EmbeddedLacre } from 'lacre'

export function createApp(lacre: EmbeddedLacre): express.Express {
  const app = express()
  app.use('/webhooks', lacre.handler)
  app.use(express.json())
  return app
}
