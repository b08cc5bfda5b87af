import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import Redis from 'ioredis'
import pg from 'pg'
import { createClient } from 'redis'
import { afterAll, describe, expect, test, vi } from 'vitest'
import { ensureSystemProgram } from '../../scripts/system-program.mjs'
import { createHandler, memoryStore, postgresStore, redisStore } from '../../src/sdk/index.ts'
import { findFreePort } from '../support/free-port.ts'
import { startPostgres } from '../support/postgres-server.ts'
import { buildEventBody, createDeferred, invokeHandler, SECRET } from './fixtures.ts'

const postgres = await startPostgres()
const pool = new pg.Pool({ connectionString: postgres.url })
await Promise.all([1, 2, 3].map(() => postgresStore(pool).createTable()))

const port = await findFreePort()
const redisUrl = `redis://127.0.0.1:${port}`
const redisServer = spawn(
  ensureSystemProgram('redis-server'),
  ['--bind', '127.0.0.1', '--port', `${port}`, '--save', ''],
  { stdio: 'ignore' },
)
// The client itself retries until the server listens.
const nodeRedis = await createClient({ url: redisUrl })
  .on('error', () => {})
  .connect()
const ioredis = new Redis(redisUrl)

afterAll(async () => {
  await Promise.all([pool.end(), ioredis.quit(), nodeRedis.close()])
  redisServer.kill()
  postgres.close()
})

const stores = [
  { name: 'memory', store: memoryStore() },
  { name: 'pg', store: postgresStore(pool), url: postgres.url },
  { name: 'ioredis', store: redisStore(ioredis), url: redisUrl },
  { name: 'redis', store: redisStore(nodeRedis), url: redisUrl },
]
// Claims expire by the servers' own clocks, so the tests poll.
const pollValue = (action) => expect.poll(action, { timeout: 20_000 })

describe.each(stores)('$name', ({ store, url }) => {
  function createReceiver() {
    const body = buildEventBody(`evt_'${randomUUID()}`)
    const sendEvent = (onEvent = () => {}, options = {}) =>
      invokeHandler(createHandler({ secret: SECRET, store, onEvent, onError() {}, ...options }), body)
    /** Sends a request whose listener blocks until `succeed` or `fail` is called. */
    async function startBlockedRequest(options) {
      const [started, completion] = [createDeferred(), createDeferred()]
      const response = sendEvent(() => {
        started.resolvePromise()
        return completion.promise
      }, options)
      await Promise.race([
        started.promise,
        response.then((earlyResponse) => Promise.reject(new Error(earlyResponse))),
      ])
      const finishListener = (result) => {
        completion.resolvePromise(result)
        return response
      }
      return {
        succeed: () => finishListener(),
        fail: () => finishListener(Promise.reject(new Error('failed'))),
      }
    }
    return { body, sendEvent, startBlockedRequest }
  }

  test('twenty concurrent duplicates are handled once', async () => {
    const [{ sendEvent }, onEvent] = [createReceiver(), vi.fn()]
    await Promise.all(Array.from({ length: 20 }, () => sendEvent(onEvent)))
    expect(await sendEvent(onEvent)).toBe('200 duplicate')
    expect(onEvent).toHaveBeenCalledOnce()
  })

  test('a duplicate gets no 2xx while the first request runs, and is handled after that fails', async () => {
    const { sendEvent, startBlockedRequest } = createReceiver()
    const firstRequest = await startBlockedRequest()
    expect(await sendEvent()).toBe('409 in_progress')
    expect(await firstRequest.fail()).toBe('500 handler_failed')
    expect(await sendEvent()).toBe('200 handled')
  })

  test("a listener that outlives its claim and fails does not release its successor's claim", async () => {
    const { sendEvent, startBlockedRequest } = createReceiver()
    const expiredRequest = await startBlockedRequest({ claimSeconds: 0.02 })
    const successor = await vi.waitFor(() => startBlockedRequest(), 20_000)
    await expiredRequest.fail()
    expect(await sendEvent()).toBe('409 in_progress')
    expect(await successor.succeed()).toBe('200 handled')
  })

  test('a listener that outlives its claim and succeeds completes the event, even if its successor fails', async () => {
    const { sendEvent, startBlockedRequest } = createReceiver()
    const expiredRequest = await startBlockedRequest({ claimSeconds: 0.02 })
    const successor = await vi.waitFor(() => startBlockedRequest(), 20_000)
    expect(await expiredRequest.succeed()).toBe('200 handled')
    await successor.fail()
    expect(await sendEvent()).toBe('200 duplicate')
  })

  test('an id expires after rememberSeconds', async () => {
    const { sendEvent } = createReceiver()
    await sendEvent(undefined, { rememberSeconds: 0.02 })
    await pollValue(() => sendEvent()).toBe('200 handled')
  })

  if (url) {
    test('a crash in the listener does not lose the event', async () => {
      const { body, sendEvent } = createReceiver()
      const child = spawn(process.execPath, ['test/sdk/crashing-receiver.mjs', url, body], {
        stdio: 'inherit',
      })
      expect(await once(child, 'exit')).toEqual([null, 'SIGKILL'])
      expect(await sendEvent()).toBe('409 in_progress')
      await pollValue(() => sendEvent()).toBe('200 handled')
    })
  }
})

test('the memory store evicts the oldest completed id, and no active claim', async () => {
  const store = memoryStore({ maxEntries: 2 })
  await store.claim('running', 'token', 60_000)
  for (const id of ['a', 'b', 'c']) await store.complete(id, 60_000)
  const claims = await Promise.all(['running', 'b', 'c', 'a'].map((id) => store.claim(id, 'other', 60_000)))
  expect(claims).toEqual(['busy', 'done', 'done', 'claimed'])
})

test('a full memory store keeps the most recently completed ids after many evictions', async () => {
  const store = memoryStore({ maxEntries: 3 })
  for (let index = 0; index < 1000; index++) await store.complete(`evt_${index}`, 60_000)
  for (const id of ['evt_997', 'new']) await store.complete(id, 60_000)
  const ids = ['evt_996', 'evt_997', 'evt_998', 'evt_999', 'new']
  const claims = await Promise.all(ids.map((id) => store.claim(id, 'token', 60_000)))
  expect(claims).toEqual(['claimed', 'done', 'claimed', 'done', 'done'])
})

test('PostgreSQL prunes expired rows, and rejects an invalid table name', async () => {
  const store = postgresStore(pool, { table: 'public.order' })
  await store.createTable()
  await store.complete('expired', -1000)
  await store.complete('fresh', 60_000)
  expect((await pool.query('SELECT id FROM "order"')).rows).toEqual([{ id: 'fresh' }])
  expect(() => postgresStore(pool, { table: 'a"; --' })).toThrow(TypeError)
})
