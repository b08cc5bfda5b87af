import { createHmac } from 'node:crypto'
import { expect, test } from 'vitest'
import { diagnose, signRequest } from '../../src/sdk/index.ts'
import { BODY, buildEventBody, HEADER, NOW, SECRET } from './fixtures.ts'

const decodedSecret = Buffer.from(SECRET, 'hex')
const now = NOW
const simpleBody = buildEventBody('evt_1', 'a', { name: 'ç' })
const legacyHeader = (await signRequest(BODY, SECRET))['X-Webhook-Signature']
const decodedSecretHeader = `t=${NOW},v1=${createHmac('sha256', decodedSecret).update(`${NOW}.${BODY}`).digest('hex')}`

test.each([
  ['', {}],
  ['body_newline_added', { body: `${BODY}\r\n` }],
  ['body_bom body_newline_added', { body: `\uFEFF${BODY}\n` }],
  ['body_newline_removed', { header: await signRequest(`${BODY}\n`, SECRET, { now }) }],
  ['body_line_endings', { body: '{\r\n}', header: await signRequest('{\n}', SECRET, { now }) }],
  ['body_reserialized', { body: BODY.replaceAll('":', '": ') }],
  [
    'body_reserialized',
    { body: simpleBody.replace('ç', '\\u00e7'), header: await signRequest(simpleBody, SECRET, { now }) },
  ],
  ['body_reserialized', { body: JSON.stringify(JSON.parse(BODY), null, 2) }],
  ['secret_whitespace', { secret: ` ${SECRET}\n` }],
  ['body_newline_added secret_whitespace', { body: `${BODY}\n`, secret: `"${SECRET}"` }],
  ['secret_hex_decoded', { secret: decodedSecret }],
  ['secret_hex_decoded', { secret: decodedSecret.toString('latin1') }],
  ['secret_hex_decoded', { header: decodedSecretHeader }],
  ['secret_standard_form', { secret: `whsec_${btoa(SECRET)}` }],
  ['legacy_header', { header: legacyHeader }],
  ['legacy_header', { header: { 'X-Webhook-Signature': legacyHeader } }],
  ['missing_header', { header: null }],
  ['malformed_header', { header: { 'X-Webhook-Signature': legacyHeader, 'Lacre-Signature': 't=1' } }],
  ['wrong_secret_or_body', { secret: 'another' }],
  [
    'body_newline_added',
    { body: `${BODY}\n`, header: await signRequest(BODY, SECRET, { now, schemes: ['svix'] }) },
  ],
])('finds "%s" (%#)', async (causes, { body = BODY, header = HEADER, secret = SECRET }) => {
  const findings = await diagnose(body, header, secret, { now })
  expect(findings.map(({ cause }) => cause).join(' ')).toBe(causes)
  expect(JSON.stringify(findings)).not.toMatch(/[\w+/]{40}/)
})

test.each([
  ["Python's json.dumps", '{"name": "A\\u00e7\\u00e3o, a: b/c", "ids": [1, 2]}'],
  ['the same without ensure_ascii', '{"name": "Ação, a: b/c", "ids": [1, 2]}'],
  ["PHP's json_encode", '{"name":"A\\u00e7\\u00e3o, a: b\\/c","ids":[1,2]}'],
])('detects that the receiver reserialized data that was formatted by %s', async (_, data) => {
  for (const sentBody of [buildEventBody('evt_1', 'a', 0).replace(/0}$/, `${data}}`), data]) {
    const header = await signRequest(sentBody, SECRET, { now })
    expect(await diagnose(JSON.stringify(JSON.parse(sentBody)), header, SECRET, { now })).toEqual([
      { cause: 'body_reserialized', message: expect.stringContaining('It matches') },
    ])
  }
})

test('reports the clock skew', async () => {
  expect(await diagnose(BODY, HEADER, SECRET, { now: NOW - 3600 })).toEqual([
    { cause: 'clock_skew', skewSeconds: -3600, message: expect.stringContaining('3600 s ahead of') },
  ])
})
