import { randomBytes } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { connectClient, countOutboxRows, startApplication } from './application.ts'

test('data may be text, json or jsonb, and arguments may be named', async () => {
  const { lacre, transaction } = await startApplication()
  await transaction.query(`
    SELECT lacre.publish('literal', '{"b": 1.10, "a": 1}');
    SELECT lacre.publish('json', '{"b": 1.10, "a": 1}'::json, 'acme', 'key');
    SELECT lacre.publish(data => jsonb_build_object('a', 1), type => 'jsonb', occurred_at => '2001-02-03 04:05:06.789999+01')`)
  await transaction.query('SELECT lacre.publish($1, $2)', ['saved', '\ufeff{"a":\r\n1}\r\n'])

  await expect.poll(() => countOutboxRows(transaction)).toBe(0)
  const { data } = await lacre.requestJson('GET', '/v1/events')
  expect(await Promise.all(data.map(({ id }) => lacre.requestJson('GET', `/v1/events/${id}`)))).toMatchObject(
    [
      { type: 'saved', data_text: '{"a":\r\n1}' },
      { type: 'jsonb', data_text: '{"a": 1}', timestamp: '2001-02-03T03:05:06.789Z' },
      { type: 'json', data_text: '{"b": 1.10, "a": 1}', tenant: 'acme', idempotency_key: 'key' },
      { type: 'literal', data_text: '{"b": 1.10, "a": 1}', tenant: 'default' },
    ],
  )
})

test('lacre.publish rejects exactly the events that the API rejects, with the same reason, params and message', async () => {
  const { lacre, transaction } = await startApplication({ maxDataSize: '1KiB' })
  await lacre.publishEvent({ type: 'a', data: 1, idempotency_key: 'taken' })
  const validFields = [
    { type: 'aZ09_.:/-'.padEnd(200, 'x'), data: 'x'.repeat(1022) },
    { tenant: '🎉'.repeat(255), idempotency_key: "é'\\".repeat(85) },
  ]
  const invalidFields = [
    ...[undefined, '', 'a b', 'é', 'a\n', 'x'.repeat(201)].map((type) => ({ type })),
    ...['', 'a\tb', '\x7f', 'x'.repeat(256), 'lacre:operator'].map((tenant) => ({ tenant })),
    ...['', '\x01', 'x'.repeat(256)].map((idempotency_key) => ({ idempotency_key })),
    { data: undefined },
    { data: 'é'.repeat(512) },
    { idempotency_key: 'taken', type: 'b' },
    { idempotency_key: 'taken', data: 2 },
  ]
  for (const fields of [...validFields, ...invalidFields]) {
    const event = { type: 'a', data: 1, ...fields }
    const { code, reason, params, field, detail } = (await lacre.sendRequest('POST', '/v1/events', event))
      .body
    const values = [event.type, JSON.stringify(event.data), event.tenant, event.idempotency_key]
    const error = await transaction
      .query('SELECT lacre.publish($1, $2, $3, $4)', values)
      .catch((error) => error)
    expect([error.constraint, error.column, error.message]).toEqual([code, field, detail])
    expect([error.hint, error.detail && JSON.parse(error.detail)]).toEqual([reason, params])
    expect(error.code).toBe(invalidFields.includes(fields) ? '22023' : undefined)
  }
  await expect(transaction.query(`SELECT lacre.publish('a', '{"a":')`)).rejects.toThrow('type json')
  await expect(
    transaction.query(`SELECT lacre.publish('a', '1', occurred_at => 'infinity')`),
  ).rejects.toMatchObject({
    message: 'occurred_at must be in the years 1 to 9999.',
    hint: 'time_out_of_range',
    detail: '{"field": "occurred_at"}',
  })
})

test("the application's role can be granted publishing and nothing else", async () => {
  const { receiver, url, transaction: owner } = await startApplication()
  const username = `app_${randomBytes(4).toString('hex')}`
  await owner.query(`CREATE ROLE ${username} LOGIN`)
  const appClient = await connectClient(Object.assign(new URL(url), { username }).href)
  const [grantUsageSql, grantExecuteSql] = readFileSync('examples/outbox/grant.sql', 'utf8')
    .replaceAll('TO app', `TO ${username}`)
    .split('\n')
  const publishStatements = ['text', 'json', 'jsonb'].map(
    (type) => `SELECT lacre.publish('a', '1'::${type}, 'acme')`,
  )

  await owner.query(grantUsageSql)
  for (const statement of publishStatements)
    await expect(appClient.query(statement)).rejects.toThrow('permission denied')
  await owner.query(grantExecuteSql)
  for (const statement of publishStatements) await appClient.query(statement)
  await receiver.waitForRequests(3)
  for (const statement of ['TABLE lacre.endpoints', 'TABLE lacre.events', 'DELETE FROM lacre.outbox'])
    await expect(appClient.query(statement)).rejects.toThrow('permission denied')
})
