import { setTimeout as delay } from 'node:timers/promises'
import { describe, expect, test } from 'vitest'
import { ADMIN_KEY } from '../support/api.ts'
import { buildExpectedSignature, startDeliveryFixture } from '../support/delivery-fixture.ts'
import { ENGINES } from '../support/engines.ts'
import { startLacre } from '../support/lacre.ts'
import {
  INVALID_KEY_PROBLEM,
  MISSING_KEY_PROBLEM,
  matchProblem,
  matchUnknownField,
} from './problem-matcher.ts'
import { buildRequestHead, openRawRequest } from './raw-request.ts'

const EVENT = '{"type":"a","data":1}'

describe.each(ENGINES)('on %s', (engine) => {
  test('a publish saved by Windows tools is accepted with its BOM and CRLFs', async () => {
    const { lacre, receiver } = await startDeliveryFixture(engine)
    const windowsJson = '\ufeff{\r\n  "type": "deal.won",\r\n  "data": {"name":"João"}\r\n}\r\n\r\n'
    const headers = { 'content-type': 'Application/JSON; charset=UTF-8' }
    expect((await lacre.sendRequest('POST', '/v1/events', windowsJson, headers)).status).toBe(202)
    expect((await receiver.waitForRequests())[0].body).toMatch(/"type":"deal.won",.*"data":{"name":"João"}}$/)
    const endpoint = '\ufeff{\r\n"url": "https://not-yet.test/"\r\n}\r\n'
    expect((await lacre.sendRequest('POST', '/v1/webhook_endpoints', endpoint, headers)).status).toBe(201)
  })

  test('a character split across two chunks arrives whole, and the signature is valid', async () => {
    const { lacre, receiver, endpoint } = await startDeliveryFixture(engine)
    const body = Buffer.from('{"type":"a","data":"😀"}')
    const rawRequest = await openRawRequest(
      lacre,
      buildRequestHead('POST /v1/events', { 'Transfer-Encoding': 'chunked' }),
    )
    for (const chunk of [body.subarray(0, -4), body.subarray(-4), Buffer.alloc(0)]) {
      await rawRequest.send(
        Buffer.concat([Buffer.from(`${chunk.length.toString(16)}\r\n`), chunk, Buffer.from('\r\n')]),
      )
      await delay(5)
    }
    const [request] = await receiver.waitForRequests()
    expect(request.body).toContain('"data":"😀"}')
    expect(request.headers['lacre-signature']).toBe(buildExpectedSignature([endpoint.secret], request))
  })

  test('an operation that needs no body accepts none, an empty one or {}', async () => {
    const { lacre, path } = await startDeliveryFixture(engine)
    for (const body of [undefined, '', '{}']) {
      for (const action of ['test', 'rotate_secret'])
        expect((await lacre.sendRequest('POST', `${path}/${action}`, body)).status).toBe(200)
    }
    const formHeaders = { 'content-type': 'application/x-www-form-urlencoded' }
    expect((await lacre.sendRequest('POST', `${path}/test`, '', formHeaders)).status).toBe(200)
    expect((await lacre.sendRequest('DELETE', path, '')).status).toBe(204)
  })
})

test('an error is an RFC 9457 problem document', async () => {
  const lacre = await startLacre('SQLite')
  const { headers, body } = await lacre.sendRequest('POST', '/v1/events', { type: 'a b', data: 1 })
  expect(headers.get('content-type')).toBe('application/problem+json')
  expect(body).toEqual({
    type: 'about:blank',
    title: 'Unprocessable Entity',
    status: 422,
    code: 'invalid_value',
    reason: 'invalid_event_type',
    params: { field: 'type' },
    detail: 'type may only have letters, digits and _ . : / -.',
    field: 'type',
    request_id: expect.stringMatching(/^req_/),
  })
})

test('malformed JSON or UTF-8 is a 400, and nothing is stored', async () => {
  const lacre = await startLacre('SQLite')
  const invalidDataTexts = ['01', '1.', 'NaN', '[1,]', "'a'", '"\n"', '"\\x"', '{"a"}', 'tru']
  const syntaxParams = { expected: expect.any(String), offset: expect.any(Number) }
  const cases = [
    ...invalidDataTexts.map((text) => [`{"type":"a","data":${text}}`, 'json_syntax_error', syntaxParams]),
    ['{', 'json_truncated', { expected: expect.any(String) }],
    [' ', 'json_truncated', { expected: expect.any(String) }],
    [`${EVENT}x`, 'json_syntax_error', { ...syntaxParams, offset: EVENT.length }],
    [EVENT + EVENT, 'json_syntax_error', { ...syntaxParams, offset: EVENT.length }],
    [Buffer.from('{"type":"a","data":"João"}', 'latin1'), 'invalid_utf8'],
    [Buffer.from(`\ufeff${EVENT}`, 'utf16le'), 'invalid_utf8'],
  ]
  for (const path of ['/v1/events', '/v1/events/batch', '/v1/webhook_endpoints', '/v1/api_keys']) {
    for (const [body, reason, params] of cases)
      expect(await lacre.sendRequest('POST', path, body), `${path} ${body}`).toMatchObject(
        matchProblem(400, 'malformed_json', reason, params),
      )
  }
  expect((await lacre.requestJson('GET', '/v1/events')).data).toEqual([])
})

test('a body that is not an object is a 422', async () => {
  const { lacre, path } = await startDeliveryFixture('SQLite')
  for (const target of ['/v1/events', '/v1/events/batch', '/v1/webhook_endpoints', `${path}/rotate_secret`]) {
    for (const body of ['null', '[]', '"a"', '0'])
      expect(await lacre.sendRequest('POST', target, body)).toMatchObject(
        matchProblem(422, 'invalid_value', 'body_not_object', {}, 'object'),
      )
  }
})

test('a field that is given twice is rejected', async () => {
  const lacre = await startLacre('SQLite')
  const duplicateFieldBody = '{"type":"a","tenant":"acme","data":1,"tenant":"other"}'
  expect(await lacre.sendRequest('POST', '/v1/events', duplicateFieldBody)).toMatchObject(
    matchProblem(422, 'invalid_value', 'duplicate_field', { field: 'tenant' }, 'twice'),
  )
})

test('a body of another type, charset or encoding is a 415 that says what to send', async () => {
  const lacre = await startLacre('SQLite')
  for (const headers of [
    { 'content-type': 'application/x-www-form-urlencoded' },
    { 'content-type': 'text/plain' },
    { 'content-type': 'application/json; charset=ISO-8859-1' },
    { 'content-encoding': 'gzip' },
  ]) {
    const expected = matchProblem(
      415,
      'unsupported_media_type',
      'unsupported_media_type',
      {},
      'application/json',
    )
    expect(await lacre.sendRequest('POST', '/v1/events', EVENT, headers)).toMatchObject(expected)
  }
})

test('a missing or invalid key is a 401, and the scheme may be in any case', async () => {
  const lacre = await startLacre('SQLite')
  const callWithAuthorization = (authorization) =>
    lacre.sendRequest('GET', '/v1/events', undefined, { authorization })
  for (const [value, expected] of [
    ...['', 'Bearer', ADMIN_KEY, `Basic ${ADMIN_KEY}`].map((value) => [value, MISSING_KEY_PROBLEM]),
    [`Bearer ${ADMIN_KEY}x`, INVALID_KEY_PROBLEM],
    ['Bearer undefined', INVALID_KEY_PROBLEM],
  ]) {
    const response = await callWithAuthorization(value)
    expect(response).toMatchObject(expected)
    expect(response.headers.get('www-authenticate')).toBe('Bearer')
  }
  expect((await callWithAuthorization(`bearer ${ADMIN_KEY}`)).status).toBe(200)
})

test('an unknown path, an unsupported method, an invalid escape and invalid HTTP each return a problem document', async () => {
  const lacre = await startLacre('SQLite')
  expect(await lacre.sendRequest('GET', '/v1/nothing')).toMatchObject(
    matchProblem(404, 'not_found', 'path_not_found'),
  )
  const wrongMethodResponse = await lacre.sendRequest('DELETE', '/v1/events')
  expect(wrongMethodResponse).toMatchObject(
    matchProblem(405, 'method_not_allowed', 'method_not_allowed', { allowed: ['GET', 'HEAD', 'POST'] }),
  )
  expect(wrongMethodResponse.headers.get('allow')).toBe('GET, HEAD, POST')
  expect(await lacre.sendRequest('GET', '/v1/events/%E0%A4%A')).toMatchObject(
    matchProblem(400, 'malformed_request', 'invalid_path_encoding'),
  )
  expect(await (await openRawRequest(lacre, 'hello\r\n\r\n')).response).toMatchObject(
    matchProblem(400, 'malformed_request', 'invalid_http'),
  )
  const oversizedResponse = await lacre.sendRequest('GET', '/healthz', undefined, {
    padding: 'x'.repeat(17_000),
  })
  expect(oversizedResponse).toMatchObject(
    matchProblem(431, 'headers_too_large', 'headers_too_large', { limit: 16_384 }),
  )
})

test('a field with an empty name is an unknown field', async () => {
  const lacre = await startLacre('SQLite')
  expect(await lacre.sendRequest('POST', '/v1/api_keys', { role: 'admin', '': 1 })).toMatchObject(
    matchUnknownField(''),
  )
})
