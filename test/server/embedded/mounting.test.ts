import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer, type Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import express from 'express'
import { describe, expect, onTestFinished, test } from 'vitest'
import * as expressExample from '../../../examples/embedded/express.ts'
import * as fastifyExample from '../../../examples/embedded/fastify.ts'
import * as honoExample from '../../../examples/embedded/hono.ts'
import * as nodeExample from '../../../examples/embedded/node.ts'
import { createLacre } from '../../../src/index.ts'
import { Lacre } from '../../../src/sdk/index.ts'
import { ADMIN_KEY, createTestApi } from '../../support/api.ts'
import { createEmptyStorage, ENGINES, type Engine } from '../../support/engines.ts'
import { startReceiver } from '../../support/receiver.ts'

const PUBLIC_URL = 'https://app.example.com/webhooks'

async function createEmbeddedNode(engine: Engine) {
  const settings = {
    apiKey: ADMIN_KEY,
    allowNetwork: ['127.0.0.1'],
    publicUrl: PUBLIC_URL,
    logLevel: 'silent',
  }
  const lacre = await createLacre({ ...(await createEmptyStorage(engine)), ...settings })
  onTestFinished(lacre.close)
  return lacre
}

async function startListening(server: Server) {
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  return { baseUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}/webhooks`, fetch }
}

const HOST_FACTORIES = {
  'node:http': (lacre) => startListening(nodeExample.createApp(lacre)),
  Express: (lacre) => startListening(createServer(expressExample.createApp(lacre))),
  async Fastify(lacre) {
    const app = fastifyExample.createApp(lacre)
    await app.ready()
    return startListening(app.server)
  },
  Hono: (lacre) => ({ baseUrl: 'http://127.0.0.1/webhooks', fetch: honoExample.createApp(lacre).request }),
}

describe.each(ENGINES)('on %s', (engine) => {
  test.each(Object.keys(HOST_FACTORIES))(
    'the API and the portal work under a prefix in %s',
    async (frameworkName) => {
      const lacre = await createEmbeddedNode(engine)
      const host = await HOST_FACTORIES[frameworkName](lacre)
      const api = new Lacre({ ...host, apiKey: ADMIN_KEY, maxRetries: 0 })
      const receiver = await startReceiver()
      const tenant = 'ação/1 100%'
      const endpoint = await api.endpoints.create({ url: receiver.url, tenant })

      const rawData = `{"n":9007199254740993,"b":1.10,"large":"${'é'.repeat(400_000)}"}`
      const { id } = await api.events.publish({ tenant, type: 'a', rawData })
      expect((await receiver.waitForRequests())[0].body.endsWith(`"data":${rawData}}`)).toBe(true)
      expect((await api.events.list({ tenant }).page()).data.map((event) => event.id)).toEqual([id])
      expect(await api.tenants.get(tenant)).toMatchObject({ id: tenant })
      expect((await api.portalLinks.create(tenant)).url).toContain(`${PUBLIC_URL}/portal/`)
      await api.endpoints.delete(endpoint.id)
      await expect(api.endpoints.get(endpoint.id)).rejects.toMatchObject({ status: 404, code: 'not_found' })
      expect((await host.fetch(`${host.baseUrl}/v1/events`)).status).toBe(401)

      const portalUrl = `${host.baseUrl}/portal/`
      const redirectResponse = await host.fetch(`${host.baseUrl}/portal`, { redirect: 'manual' })
      expect(new URL(redirectResponse.headers.get('location'), `${host.baseUrl}/portal`).href).toBe(portalUrl)
      const [, scriptPath] = /src="([^"]+\.js)"/.exec(await (await host.fetch(portalUrl)).text())
      const scriptResponse = await host.fetch(new URL(scriptPath, portalUrl).href)
      expect(await scriptResponse.text()).toBe(readFileSync(join('dist/portal', scriptPath), 'utf8'))

      await lacre.close()
      await expect(api.events.publish({ type: 'a', data: 1 })).rejects.toMatchObject({ status: 503 })
      expect((await host.fetch(`${host.baseUrl}/readyz`)).status).toBe(503)
    },
  )
})

test('mounting after a body parser gives a 500 with the reason body_already_read', async () => {
  const app = express().use(express.json())
  const { baseUrl } = await startListening(
    createServer(app.use('/webhooks', (await createEmbeddedNode('SQLite')).handler)),
  )
  expect(
    await createTestApi(baseUrl).sendRequest('POST', '/v1/events', { type: 'a', data: 1 }),
  ).toMatchObject({
    status: 500,
    body: { reason: 'body_already_read', detail: expect.stringContaining('before any body parser') },
  })
})
