import { describe, expect, test } from 'vitest'
import { Problem } from '../../src/index.ts'
import { DAY, getEventIds, startDeliveryFixture } from '../support/delivery-fixture.ts'
import { ENGINES } from '../support/engines.ts'
import { startLacre } from '../support/lacre.ts'
import { startReceiver } from '../support/receiver.ts'
import {
  matchIdempotencyConflict,
  matchInvalidValue,
  matchProblem,
  matchUnknownField,
} from './problem-matcher.ts'

const EVENT = { type: 'deal.won', data: { amount: 1 } }
const listEventIds = async (lacre) => (await lacre.requestJson('GET', '/v1/events')).data.map(({ id }) => id)

describe.each(ENGINES)('on %s', (engine) => {
  test("an event goes to its own tenant's endpoints that subscribe to its type, and the response counts them", async () => {
    const lacre = await startLacre(engine)
    const receiver = await startReceiver()
    const eventTypesByPath = {
      absent: undefined,
      null: null,
      exact: ['deal.won'],
      family: ['deal.*', 'deal.won'],
    }
    for (const [name, event_types] of Object.entries(eventTypesByPath))
      await lacre.createEndpoint({ tenant: 'acme', url: `${receiver.url}/${name}`, event_types })
    for (const tenant of [undefined, 'Acme'])
      await lacre.createEndpoint({ tenant, url: `${receiver.url}/other` })

    for (const [type, paths] of Object.entries({
      'deal.won': ['/absent', '/exact', '/family', '/null'],
      'deal.stage.changed': ['/absent', '/family', '/null'],
      'dealer.won': ['/absent', '/null'],
      deal: ['/absent', '/null'],
    })) {
      const response = await lacre.sendRequest('POST', '/v1/events', { tenant: 'acme', type, data: null })
      expect(response).toMatchObject({ status: 202, body: { deliveries: paths.length } })
      await receiver.waitForRequests(paths.length)
      expect(
        receiver.requests
          .splice(0)
          .map(({ path }) => path)
          .sort(),
      ).toEqual(paths)
    }
  })

  test('a new endpoint receives the first event published after its 201', async () => {
    const lacre = await startLacre(engine)
    const { url } = await startReceiver()
    const deliveryCounts = Array.from({ length: 10 }, async (_, index) => {
      const tenant = `tenant-${index}`
      const receiptBefore = await lacre.publishEvent({ tenant })
      await lacre.createEndpoint({ tenant, url })
      return [receiptBefore.deliveries, (await lacre.publishEvent({ tenant })).deliveries]
    })
    expect(await Promise.all(deliveryCounts)).toEqual(Array(10).fill([0, 1]))
  })

  test('an invalid value is a 422 that names its field, and is never coerced', async () => {
    const lacre = await startLacre(engine)
    const stringType = { types: ['string'] }
    for (const [field, values, reason, params] of [
      ['type', [undefined], 'required'],
      ['type', [null, 12, ['a']], 'wrong_type', stringType],
      ['type', [''], 'empty'],
      ['type', ['deal won', 'negócio', 'deal.*'], 'invalid_event_type'],
      ['type', ['a\n'], 'control_characters'],
      ['data', [undefined], 'required'],
      ['tenant', [null, 12], 'wrong_type', stringType],
      ['tenant', [''], 'empty'],
      ['tenant', ['a\u0000', '\ud800'], 'control_characters'],
      [
        'timestamp',
        [null, 1798891200, '', '2027-01-02', '2027-01-02T12:00:00', '2027-02-30T12:00:00Z'],
        'invalid_time',
      ],
      ['idempotency_key', [null, 12], 'wrong_type', stringType],
      ['idempotency_key', [''], 'empty'],
      ['idempotency_key', ['a\u0000'], 'control_characters'],
    ]) {
      for (const value of values) {
        const response = await lacre.sendRequest('POST', '/v1/events', { ...EVENT, [field]: value })
        expect(response, `${field}: ${value}`).toMatchObject(matchInvalidValue(reason, field, params))
      }
    }
    expect(await listEventIds(lacre)).toEqual([])
  })

  test('the receipts of a batch are in the order of its events', async () => {
    const { lacre } = await startDeliveryFixture(engine)
    const events = [
      { type: 'a', data: 1 },
      { type: 'b', data: 2, tenant: 'other' },
      { type: 'c', data: 3 },
    ]
    const { status, body } = await lacre.sendRequest('POST', '/v1/events/batch', { events })
    expect([status, body.data.map(({ deliveries }) => deliveries)]).toEqual([202, [1, 0, 1]])
    for (const [index, { id }] of body.data.entries())
      expect(await lacre.requestJson('GET', `/v1/events/${id}`)).toMatchObject({
        tenant: 'default',
        ...events[index],
      })
  })

  test('a batch is atomic', async () => {
    const lacre = await startLacre(engine)
    const { id } = await lacre.publishEvent({ idempotency_key: 'taken' })
    const newEvent = { ...EVENT, idempotency_key: 'fresh' }
    for (const [lastEvent, expected] of [
      [{ type: 'a' }, matchInvalidValue('required', 'events[1].data')],
      [{ ...EVENT, extra: 1 }, matchUnknownField('events[1].extra')],
      [{ ...EVENT, idempotency_key: 'taken' }, matchIdempotencyConflict('data', 'events[1].idempotency_key')],
      [{ ...newEvent, data: 2 }, matchIdempotencyConflict('data', 'events[1].idempotency_key')],
    ]) {
      expect(
        await lacre.sendRequest('POST', '/v1/events/batch', { events: [newEvent, lastEvent] }),
      ).toMatchObject(expected)
    }
    expect(await listEventIds(lacre)).toEqual([id])
  })

  test("the same idempotency key returns the first event's receipt and sends nothing new, after a restart too", async () => {
    const { lacre, receiver } = await startDeliveryFixture(engine)
    const keyedEvent = { ...EVENT, idempotency_key: 'pedido-ç' }
    const responses = await Promise.all(Array.from({ length: 20 }, () => lacre.publishEvent(keyedEvent)))
    const [firstReceipt] = responses
    expect(responses).toEqual(Array(20).fill({ id: firstReceipt.id, deliveries: 1 }))
    await lacre.createEndpoint({ url: receiver.url })
    await lacre.close()

    const restarted = await startLacre(engine, lacre.data)
    const headers = { 'idempotency-key': Buffer.from(keyedEvent.idempotency_key).toString('latin1') }
    expect(await restarted.sendRequest('POST', '/v1/events', EVENT, headers)).toMatchObject({
      status: 202,
      body: firstReceipt,
    })
    const batch = await restarted.requestJson('POST', '/v1/events/batch', {
      events: [keyedEvent, keyedEvent],
    })
    expect(batch.data).toEqual([firstReceipt, firstReceipt])
    await restarted.waitForResource('/v1/deliveries', { data: [{ status: 'succeeded' }] })
    expect(getEventIds(receiver.requests)).toEqual([firstReceipt.id])
  })

  test('the same key with another type, or other bytes in data, is a 409 that does not affect concurrent requests', async () => {
    const lacre = await startLacre(engine)
    const sendPublishRequest = (type, data, key = 'k') =>
      lacre.sendRequest('POST', '/v1/events', `{"type":"${type}","data":${data},"idempotency_key":"${key}"}`)
    await sendPublishRequest('a', '{"n":1}')
    const [typeConflict, dataConflict] = [matchIdempotencyConflict('type'), matchIdempotencyConflict('data')]
    expect(
      await Promise.all([
        sendPublishRequest('b', '{"n":1}'),
        sendPublishRequest('a', '{"n":1}', 'K'),
        sendPublishRequest('a', '{"n":1.0}'),
        sendPublishRequest('a', '{"n": 1}'),
        sendPublishRequest('a', '{"n":1}'),
      ]),
    ).toMatchObject([typeConflict, { status: 202 }, dataConflict, dataConflict, { status: 202 }])
    expect(await listEventIds(lacre)).toHaveLength(2)
  })

  test('an idempotency key is scoped to its tenant, and expires with its event', async () => {
    const lacre = await startLacre(engine)
    const keyedEvent = { idempotency_key: 'k' }
    const firstReceipt = await lacre.publishEvent(keyedEvent)
    expect(await lacre.publishEvent({ ...keyedEvent, tenant: 'other' })).not.toEqual(firstReceipt)
    lacre.clock.advanceTime(29 * DAY)
    expect(await lacre.publishEvent(keyedEvent)).toEqual(firstReceipt)
    lacre.clock.advanceTime(2 * DAY)
    await lacre.waitForResource('/v1/events', { data: [] })
    expect(await lacre.publishEvent(keyedEvent)).not.toEqual(firstReceipt)
  })
})

test('an Idempotency-Key header is rejected if it differs from the body, or is sent with a batch', async () => {
  const lacre = await startLacre('SQLite')
  const headers = { 'idempotency-key': 'one' }

  expect(
    await lacre.sendRequest('POST', '/v1/events', { ...EVENT, idempotency_key: 'two' }, headers),
  ).toMatchObject(
    matchProblem(
      422,
      'invalid_value',
      'idempotency_header_mismatch',
      { field: 'idempotency_key' },
      'Idempotency-Key',
    ),
  )
  expect(await lacre.sendRequest('POST', '/v1/events/batch', { events: [EVENT] }, headers)).toMatchObject(
    matchInvalidValue('idempotency_header_in_batch', 'Idempotency-Key'),
  )
})

test('the embedded library rejects with a Problem that has a reason and params', async () => {
  const { embedded } = await startLacre('SQLite', { maxDataSize: '1KiB' })
  await embedded.publish({ ...EVENT, idempotency_key: 'used' })
  for (const [event, code, reason, params] of [
    [{ data: 1 }, 'invalid_value', 'required', { field: 'type' }],
    [{ ...EVENT, extra: 1 }, 'unknown_field', 'unknown_field', { field: 'extra' }],
    [{ ...EVENT, tenant: 'lacre:operator' }, 'invalid_value', 'tenant_reserved', { field: 'tenant' }],
    [{ ...EVENT, rawData: '1' }, 'invalid_value', 'invalid_raw_data', { field: 'rawData' }],
    [
      { ...EVENT, data: 1n },
      'invalid_value',
      'data_not_serializable',
      { field: 'data', message: expect.stringContaining('BigInt') },
    ],
    [
      { ...EVENT, data: 'x'.repeat(1023) },
      'payload_too_large',
      'data_too_large',
      { field: 'data', size: 1025, limit: 1024 },
    ],
    [
      { type: 'other', data: 1, idempotency_key: 'used' },
      'idempotency_conflict',
      'idempotency_type_mismatch',
      { field: 'idempotency_key' },
    ],
  ]) {
    const error = await embedded.publish(event).catch((rejection) => rejection)
    expect(error).toBeInstanceOf(Problem)
    expect([error.code, error.reason, error.params]).toEqual([code, reason, params])
    await expect(embedded.publishBatch([EVENT, event])).rejects.toMatchObject({
      reason,
      params: { ...params, field: `events[1].${params.field}` },
    })
  }
  await expect(embedded.api.events.get('evt_unknown')).rejects.toMatchObject({
    name: 'LacreApiError',
    code: 'not_found',
    reason: 'resource_not_found',
    params: { resource: 'event' },
  })
})
