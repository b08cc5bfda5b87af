import { readFileSync } from 'node:fs'
import Stripe from 'stripe'
import { describe, expect, test } from 'vitest'
import {
  buildExpectedSignature,
  computeHmac,
  getSignatureTimestamp,
  startDeliveryFixture,
} from '../../support/delivery-fixture.ts'
import { ENGINES } from '../../support/engines.ts'

const { version } = JSON.parse(readFileSync(new URL('../../../package.json', import.meta.url), 'utf8'))

describe.each(ENGINES)('on %s', (engine) => {
  test('a delivery is a POST of the envelope, with both signatures, its id and its attempt', async () => {
    const { lacre, receiver, endpoint, publishAndWaitForAttempt } = await startDeliveryFixture(engine)
    const { event_id: id } = await publishAndWaitForAttempt({ data: { amount: 12 } })
    const { created_at } = await lacre.requestJson('GET', `/v1/events/${id}`)

    const [request] = receiver.requests
    expect(id).toMatch(/^evt_[0-7][0-9A-HJKMNP-TV-Z]{25}$/)
    expect(request.response.req.method).toBe('POST')
    expect(request.body).toBe(
      `{"id":"${id}","event":"deal.won","type":"deal.won","timestamp":"${created_at}","data":{"amount":12}}`,
    )
    expect(request.headers).toMatchObject({
      'content-type': 'application/json',
      'user-agent': `Lacre-Webhooks/${version}`,
      'lacre-signature': buildExpectedSignature([endpoint.secret], request),
      'x-webhook-signature': `sha256=${computeHmac(endpoint.secret, request.bytes)}`,
      'x-webhook-id': id,
      'x-webhook-attempt': '1',
    })
    expect(Math.abs(getSignatureTimestamp(request) - Date.now() / 1000)).toBeLessThan(60)
  })

  test('data reaches the receiver and the history byte for byte', async () => {
    const { lacre, receiver, endpoint } = await startDeliveryFixture(engine)
    const jsonTexts = [
      '{"id":9007199254740993,"b":1.10,"2":1e3}',
      '{"a":"\\u0000"}',
      '{ "z" : 1,\r\n\t"a": [ ], "z": -0.0 }',
      '"\\u00e9\\/é😀\u2028\\ud800"',
      '{"__proto__":{"admin":true},"constructor":{"prototype":1}}',
      'null',
      'false',
      '1E400',
      '[]',
    ]
    for (const [index, text] of jsonTexts.entries()) {
      const { id } = await lacre.requestJson('POST', '/v1/events', `{"data":${text},"type":"deal.won"}`)
      const request = (await receiver.waitForRequests(index + 1))[index]
      expect(request.body.slice(request.body.indexOf(',"data":'))).toBe(`,"data":${text}}`)
      expect(request.headers['lacre-signature']).toBe(buildExpectedSignature([endpoint.secret], request))
      expect((await lacre.sendRequest('GET', `/v1/events/${id}`)).text).toContain(`"data":${text}`)
      expect((await lacre.sendRequest('GET', '/v1/events?limit=1')).text).toContain(`"data":${text}`)
      await lacre.waitForDelivery(id, { body: request.body })
    }
  })

  test('timestamp is the value that was published, converted to UTC', async () => {
    const { receiver, publishAndWaitForAttempt } = await startDeliveryFixture(engine)
    await publishAndWaitForAttempt({ timestamp: '2027-01-02T09:00:00.5-03:00' })
    expect(JSON.parse(receiver.requests[0].body).timestamp).toBe('2027-01-02T12:00:00.500Z')
  })

  test('the ids of one node increase monotonically, even when its clock jumps back', async () => {
    const { lacre } = await startDeliveryFixture(engine)
    const ids = []
    for (let round = 0; round < 4; round++) {
      const events = Array(50).fill({ type: 'a', data: 0, tenant: 'no-endpoints' })
      ids.push(...(await lacre.requestJson('POST', '/v1/events/batch', { events })).data.map(({ id }) => id))
      lacre.clock.shiftWallClock(-5000)
    }
    expect(ids).toEqual([...new Set(ids)].sort())
  })

  test('--brand sets the signature header name and the User-Agent, and the legacy signature can be disabled', async () => {
    const options = { brand: 'Acme-Pay', legacySignature: false }
    const { receiver, publishAndWaitForAttempt } = await startDeliveryFixture(engine, undefined, options)
    await publishAndWaitForAttempt()
    const [{ headers }] = receiver.requests
    expect(headers['user-agent']).toBe(`Acme-Pay-Webhooks/${version}`)
    expect(Object.keys(headers).filter((name) => name.includes('signature'))).toEqual(['acme-pay-signature'])
  })

  test('the stripe package verifies the signature, under either secret of an overlap', async () => {
    const { lacre, receiver, endpoint, path, publishAndWaitForAttempt } = await startDeliveryFixture(engine)
    const { secret } = await lacre.requestJson('POST', `${path}/rotate_secret`)
    const { event_id } = await publishAndWaitForAttempt({ data: { name: 'João' } })

    const [{ bytes, headers }] = receiver.requests
    const verifySignature = (key) => Stripe.webhooks.constructEvent(bytes, headers['lacre-signature'], key)
    for (const key of [endpoint.secret, secret]) expect(verifySignature(key).id).toBe(event_id)
    expect(() => verifySignature('0'.repeat(64))).toThrow(/No signatures found matching/)
  })

  test("the URL's path and query are kept, its credentials become Basic, and custom headers are sent", async () => {
    const { lacre, receiver, path, publishAndWaitForAttempt } = await startDeliveryFixture(engine)
    const url = `http://user:p%40ss@127.0.0.1:${receiver.port}/a%20b/ç?x=1&y=%2F#part`
    await lacre.requestJson('PATCH', path, { url, headers: { 'X-Team': 'sales' } })
    await publishAndWaitForAttempt()
    expect(receiver.requests[0]).toMatchObject({
      path: '/a%20b/%C3%A7?x=1&y=%2F',
      headers: { authorization: `Basic ${btoa('user:p@ss')}`, 'x-team': 'sales' },
    })
  })

  test('a test request is signed, has no id, is not retried and is not stored in the history', async () => {
    const { lacre, receiver, endpoint, path, advanceAndDispatch } = await startDeliveryFixture(
      engine,
      ({ response }) => {
        response.writeHead(500).end('no')
      },
    )
    expect(await lacre.requestJson('POST', `${path}/test`)).toMatchObject({
      ok: false,
      status_code: 500,
      error: 'http_status',
      error_reason: 'http_status',
      duration_ms: expect.any(Number),
      response_body: 'no',
    })
    const [request] = receiver.requests
    expect(request.body).toMatch(/^{"event":"test","type":"test","timestamp":"[\d:.T-]+Z","data":{.*}}$/)
    expect(request.headers['lacre-signature']).toBe(buildExpectedSignature([endpoint.secret], request))
    expect(Object.keys(request.headers).filter((name) => name.startsWith('x-webhook'))).toEqual([
      'x-webhook-signature',
    ])

    await advanceAndDispatch(120_000)
    expect(receiver.requests).toHaveLength(1)
    for (const listName of ['events', 'deliveries'])
      expect((await lacre.requestJson('GET', `/v1/${listName}?tenant=default`)).data).toEqual([])
    expect(await lacre.requestJson('GET', path)).toMatchObject({ failing_since: null })
  })

  test('a test request works on a disabled endpoint, and does not enable it', async () => {
    const { lacre, path } = await startDeliveryFixture(engine)
    await lacre.requestJson('PATCH', path, { status: 'disabled' })
    expect(await lacre.requestJson('POST', `${path}/test`)).toMatchObject({
      ok: true,
      status_code: 200,
      error: null,
    })
    expect(await lacre.requestJson('GET', path)).toMatchObject({ status: 'disabled' })
  })
})
