import { execFileSync } from 'node:child_process'
import pg from 'pg'
import { expect, test } from 'vitest'
import { isId } from '../../../src/domain/ids.ts'
import { publish as publishFromMainEntry } from '../../../src/index.ts'
import { DAY } from '../../../src/lib/clock.ts'
import { Problem, publish } from '../../../src/outbox.ts'
import { getReceivedIds } from '../../cluster/nodes.ts'
import { createEmptyDatabase } from '../../support/engines.ts'
import { connectClient, countOutboxRows, DEAL_WON_EVENT, startApplication } from './application.ts'

test('a committed event is sent under the returned id, and a rolled-back event is never sent', async () => {
  const { lacre, receiver, transaction } = await startApplication()
  await transaction.query('BEGIN')
  await publish(DEAL_WON_EVENT, { transaction })
  await transaction.query('ROLLBACK; BEGIN; SAVEPOINT undone')
  await publish(DEAL_WON_EVENT, { transaction })
  await transaction.query('ROLLBACK TO undone')
  const { id } = await publishFromMainEntry(DEAL_WON_EVENT, { transaction })
  await transaction.query('COMMIT')

  await receiver.waitForRequests()
  await lacre.waitForDelivery(id, { status: 'succeeded' })
  expect(isId(id, 'evt')).toBe(true)
  expect(getReceivedIds(receiver)).toEqual([id])
  expect((await lacre.requestJson('GET', '/v1/events')).data).toMatchObject([{ id }])
})

test('data arrives byte for byte, with the given timestamp', async () => {
  const { receiver, transaction } = await startApplication()
  const rawData = '{"id":9007199254740993, "b":1.10,"2":1e3,"b":"\\u0000\\ud800 ação 🎉"}'
  const timestamp = '2027-01-02T09:00:00.123-03:00'
  const { id } = await publish({ tenant: 'acme', type: 'a', rawData, timestamp }, { transaction })
  expect((await receiver.waitForRequests())[0].body).toBe(
    `{"id":"${id}","event":"a","type":"a","timestamp":"2027-01-02T12:00:00.123Z","data":${rawData}}`,
  )
})

test('a driver that declares its strings as text can give a timestamp', async () => {
  const { receiver, transaction } = await startApplication()
  async function query(text, values) {
    await transaction.query(`PREPARE typed (${values.map(() => 'text')}) AS ${text}`)
    return transaction.query(
      `EXECUTE typed (${values.map((value) => value && pg.escapeLiteral(value)).map(String)})`,
    )
  }
  const timestamp = '2027-01-02T12:00:00.123Z'
  await transaction.query('BEGIN')
  const { id } = await publish({ ...DEAL_WON_EVENT, timestamp }, { transaction: { query } })
  await transaction.query('COMMIT')
  expect(JSON.parse((await receiver.waitForRequests())[0].body)).toMatchObject({ id, timestamp })
})

test("endpoints match as they do for the API's events", async () => {
  const filters = { event_types: ['deal.*'], filter: { 'data.stage': 'won' } }
  const { lacre, transaction } = await startApplication({}, filters)
  const data = { stage: 'won' }
  const events = [{ data }, { data, type: 'lead.new' }, { data: {} }, { data, tenant: undefined }]
  for (const event of events) await publish({ ...DEAL_WON_EVENT, ...event }, { transaction })
  await lacre.waitForResource('/v1/events', {
    data: [{ tenant: 'default', deliveries: 0 }, { deliveries: 0 }, { deliveries: 0 }, { deliveries: 1 }],
  })
})

test('a transaction that stays open blocks no other, and is sent however late it commits', async () => {
  const { lacre, receiver, url, transaction } = await startApplication({ retention: '1d' })
  await transaction.query('BEGIN')
  const lateEvent = await publish({ ...DEAL_WON_EVENT, idempotency_key: 'late' }, { transaction })
  const immediateEvent = await publish(DEAL_WON_EVENT, { transaction: await connectClient(url) })
  await receiver.waitForRequests()
  await lacre.waitForDelivery(immediateEvent.id, { status: 'succeeded' })
  lacre.clock.advanceTime(2 * DAY)
  await lacre.waitForResource('/v1/events', { data: [] })

  // Its id is now older than the retention.
  await transaction.query('COMMIT')
  await receiver.waitForRequests(2)
  await lacre.waitForDelivery(lateEvent.id, { status: 'succeeded' })
  // This event is as old and has no delivery, so its deletion shows that pruning has run.
  await publish({ ...DEAL_WON_EVENT, tenant: 'nobody' }, { transaction })
  await expect.poll(() => countOutboxRows(transaction)).toBe(0)
  lacre.clock.advanceTime(DAY / 2)
  await lacre.waitForResource('/v1/events', { data: [{ id: lateEvent.id }] })
  expect(getReceivedIds(receiver)).toEqual([immediateEvent.id, lateEvent.id])
})

test('an event is dated by the call, and not by the start or the end of its transaction', async () => {
  const { lacre, receiver, transaction } = await startApplication()
  await transaction.query('BEGIN; SELECT pg_sleep(0.02)')
  const since = new Date().toISOString()
  const { id } = await publish(DEAL_WON_EVENT, { transaction })
  const until = new Date(Date.now() + 1).toISOString()
  await transaction.query('SELECT pg_sleep(0.02); COMMIT')

  const { timestamp } = JSON.parse((await receiver.waitForRequests())[0].body)
  const { data } = await lacre.requestJson('GET', `/v1/events?since=${since}&until=${until}`)
  expect(data).toMatchObject([{ id, timestamp, created_at: timestamp }])
})

test('an ordered endpoint gets events in the order of the calls, across transactions and drain batches', async () => {
  const { receiver, transaction } = await startApplication({}, { ordered: true, event_types: ['matching'] })
  const { rows } = await transaction.query(`
    SELECT n % 20 = 0 AS is_matching, lacre.publish(CASE WHEN n % 20 = 0 THEN 'matching' ELSE 'other' END, to_json(n), 'acme') AS id
    FROM generate_series(1, 1200) AS n`)
  const lastEvent = await publish({ ...DEAL_WON_EVENT, type: 'matching' }, { transaction })
  const ids = rows.map(({ id }) => id)
  expect([...new Set(ids)].sort()).toEqual(ids)

  await receiver.waitForRequests(61)
  expect(getReceivedIds(receiver)).toEqual(
    [...rows.filter(({ is_matching }) => is_matching), lastEvent].map(({ id }) => id),
  )
})

test('a repeated idempotency key returns the first id, from the outbox or the API, and sends nothing new', async () => {
  const { lacre, receiver, transaction } = await startApplication()
  const event = { ...DEAL_WON_EVENT, idempotency_key: 'deal-42' }
  await transaction.query('BEGIN')
  const firstResult = await publish(event, { transaction })
  expect(await publish(event, { transaction })).toEqual(firstResult)
  await transaction.query('COMMIT')
  await receiver.waitForRequests()

  expect(await publish(event, { transaction })).toEqual(firstResult)
  expect(await lacre.publishEvent(event)).toMatchObject(firstResult)
  const { id } = await lacre.publishEvent({ ...event, tenant: 'other' })
  expect(await publish({ ...event, tenant: 'other' }, { transaction })).toEqual({ id })
  const conflict = await publish({ ...event, data: 2 }, { transaction }).catch((error) => error)
  expect(conflict).toBeInstanceOf(Problem)
  expect(conflict).toMatchObject({
    code: 'idempotency_conflict',
    reason: 'idempotency_data_mismatch',
    params: { field: 'idempotency_key' },
    field: 'idempotency_key',
    status: 409,
  })
  expect((await lacre.requestJson('GET', '/v1/events?tenant=acme')).data).toHaveLength(1)
})

test.each(['READ COMMITTED', 'REPEATABLE READ', 'SERIALIZABLE'])(
  'two open %s transactions with one key neither wait nor fail, and create one event',
  async (isolation) => {
    const { lacre, url, transaction } = await startApplication()
    const clients = [transaction, await connectClient(url)]
    const ids = []
    for (const client of clients) {
      await client.query(`BEGIN ISOLATION LEVEL ${isolation}`)
      ids.push(await publish({ ...DEAL_WON_EVENT, idempotency_key: 'once' }, { transaction: client }))
    }
    for (const client of clients) await client.query('COMMIT')

    await expect.poll(() => countOutboxRows(transaction)).toBe(0)
    expect((await lacre.requestJson('GET', '/v1/events')).data).toMatchObject([ids[0]])
    expect((await lacre.requestJson('GET', '/v1/outbox/refusals')).data).toEqual([])
  },
)

test('invalid arguments are rejected with their cause', async () => {
  const url = await createEmptyDatabase()
  const transaction = await connectClient(url)
  await expect(publish(DEAL_WON_EVENT, undefined)).rejects.toThrow('publish needs { transaction }')
  await expect(publish(DEAL_WON_EVENT, { transaction: new pg.Pool() })).rejects.toThrow(
    'outside your transaction',
  )
  await expect(publish({ ...DEAL_WON_EVENT, type: 'a b' }, { transaction })).rejects.toMatchObject({
    reason: 'invalid_event_type',
    params: { field: 'type' },
    field: 'type',
  })
  await expect(publish(DEAL_WON_EVENT, { transaction })).rejects.toThrow('Run lacre migrate')
})

test('lacre/outbox loads no package, by import or by require', () => {
  const program = `
    import('lacre/outbox').then(({ publish }) => console.log(
      publish === require('lacre/outbox').publish,
      Object.keys(require.cache).filter((file) => file.includes('node_modules')).length))`
  expect(execFileSync(process.execPath, ['-e', program], { encoding: 'utf8', env: {} })).toBe('true 0\n')
})
