import { createServer } from 'node:http'
import { buffer } from 'node:stream/consumers'
import express from 'express'
import Fastify from 'fastify'
import { Hono } from 'hono'
import { describe, expect, test, vi } from 'vitest'
import { createHandler, toExpress, toFastify, toFetch, toLambda, toNode } from '../../src/sdk/index.ts'
import { BODY, buildEventBody, buildSignedRequest, ID, SECRET } from './fixtures.ts'
import { startServer } from './start-server.ts'

async function invokeLambda(handler, init, buildEvent) {
  const bytes = await buffer(new Response(init.body).body)
  const { statusCode, body } = await toLambda(handler)(buildEvent(init, bytes))
  return new Response(body, { status: statusCode })
}

const frameworks = {
  'node:http': (handler) => startServer(createServer(toNode(handler))),
  Express: (handler) => startServer(createServer(express().post('/webhooks', toExpress(handler)))),
  'Express with express.raw': (handler) =>
    startServer(
      createServer(
        express().post('/webhooks', express.raw({ type: '*/*', limit: '9mb' }), toExpress(handler)),
      ),
    ),
  Fastify: async (handler) => {
    const app = Fastify().register(toFastify(handler), { prefix: '/webhooks' })
    await app.ready()
    return startServer(app.server)
  },
  Hono: (handler) => (init) =>
    new Hono().post('/webhooks', (context) => toFetch(handler)(context.req.raw)).request('/webhooks', init),
  'Lambda 2.0, base64': (handler) => (init) =>
    invokeLambda(handler, init, ({ method, headers }, bytes) => ({
      requestContext: { http: { method } },
      headers,
      body: bytes.toString('base64'),
      isBase64Encoded: true,
    })),
  'Lambda 1.0, text': (handler) => (init) =>
    invokeLambda(handler, init, ({ method, headers }, bytes) => ({
      httpMethod: method,
      multiValueHeaders: Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, [value]])),
      body: bytes.toString(),
    })),
}

function toChunkedRequest(init, chunks) {
  return {
    ...init,
    duplex: 'half',
    body: new ReadableStream({
      pull: (stream) => (chunks.length ? stream.enqueue(chunks.shift()) : stream.close()),
    }),
  }
}

async function startHandler(mountHandler, options = {}) {
  const [onEvent, onError] = [vi.fn(), vi.fn()]
  const sendRequest = await mountHandler(createHandler({ secret: SECRET, onEvent, onError, ...options }))
  return { sendRequest, onEvent, onError }
}

describe.each(Object.entries(frameworks))('%s', (_name, mountHandler) => {
  test('handles a body that is split inside a character, under any brand', async () => {
    const { sendRequest, onEvent } = await startHandler(mountHandler)
    const bytes = Buffer.from(BODY)
    const index = bytes.indexOf('✓') + 1
    const response = await sendRequest(
      toChunkedRequest(await buildSignedRequest(BODY, { brand: 'Rumo' }), [
        bytes.subarray(0, index),
        bytes.subarray(index),
      ]),
    )
    expect(response.status).toBe(200)
    expect(onEvent).toHaveBeenCalledWith(JSON.parse(BODY), expect.objectContaining({ id: ID }))
  })

  test('handles the largest data that the server sends by default', async () => {
    const { sendRequest } = await startHandler(mountHandler)
    expect(
      (await sendRequest(await buildSignedRequest(buildEventBody('a', 'a', 'x'.repeat(2 ** 20))))).status,
    ).toBe(200)
  })

  test('responds with 400 to an invalid signature', async () => {
    const { sendRequest, onEvent } = await startHandler(mountHandler)
    for (const body of [`\uFEFF${BODY}`, '']) {
      const response = await sendRequest({ ...(await buildSignedRequest(BODY)), body })
      expect([response.status, (await response.json()).code]).toEqual([400, 'no_matching_signature'])
    }
    expect(onEvent).not.toHaveBeenCalled()
  })

  test('responds with 500 when the listener throws, and does not expose the error', async () => {
    const listenerError = new Error('private')
    const { sendRequest, onError } = await startHandler(mountHandler, {
      onEvent: () => Promise.reject(listenerError),
    })
    const response = await sendRequest(await buildSignedRequest(BODY))
    expect(response.status).toBe(500)
    expect(await response.text()).not.toContain('private')
    expect(onError).toHaveBeenCalledWith(listenerError)
  })

  test('responds with 413 above maxBodyBytes, whether or not the length is declared', async () => {
    const { sendRequest } = await startHandler(mountHandler, { maxBodyBytes: 100 })
    const init = await buildSignedRequest('x'.repeat(500_000))
    expect((await sendRequest(init)).status).toBe(413)
    expect((await sendRequest(toChunkedRequest(init, [Buffer.from(init.body)]))).status).toBe(413)
  })
})

test('JSON middleware that ran first causes an error that explains the fix', async () => {
  const { sendRequest, onError } = await startHandler((handler) =>
    startServer(createServer(express().use(express.json(), toExpress(handler)))),
  )
  expect((await sendRequest(await buildSignedRequest(BODY))).status).toBe(500)
  expect(onError.mock.calls[0][0].message).toContain('before express.json()')
})

test('a Request whose body was already read causes the same error', async () => {
  const { sendRequest, onError } = await startHandler(toFetch)
  const request = new Request('http://127.0.0.1/', await buildSignedRequest(BODY))
  await request.json()
  expect((await sendRequest(request)).status).toBe(500)
  expect(onError.mock.calls[0][0].message).toContain('already parsed or read')
})

test("Fastify's other routes still parse JSON", async () => {
  const app = Fastify().register(toFastify(createHandler({ secret: SECRET, onEvent() {} })), {
    prefix: '/webhooks',
  })
  app.post('/other', async (request) => request.body.a)
  expect((await app.inject({ method: 'POST', url: '/other', body: { a: 'parsed' } })).body).toBe('parsed')
})
