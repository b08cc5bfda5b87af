import i18next from 'i18next'
import { beforeAll, describe, expect, test } from 'vitest'
import { LacreApiError } from '../../portal/src/api.ts'
import { getErrorMessage } from '../../portal/src/i18n/error-message.ts'
import { PROBLEM_REASONS, REASON_DEFINITIONS } from '../../src/domain/problem-reasons.ts'
import { createCertificateAuthority } from '../support/certificates.ts'
import { startLacre } from '../support/lacre.ts'
import { interpolate, LANGUAGES } from './browser.ts'

const NONSENSE = 'Zxqv blorp frobnicates.'
const createText = (length: number) => 'a'.repeat(length)
const url = 'https://erp.test/hook'
const oauth2 = { token_url: url, client_id: 'portal', client_secret: 's3cret' }

const buildEndpointRequest = (settings) => ['POST', '/v1/webhook_endpoints', { url, ...settings }]
const buildSchemaRequest = (schema) => ['PUT', '/v1/event_types/deal.won', { schema }]
const buildEventRequest = (fields) => ['POST', '/v1/events', { type: 'deal.won', data: {}, ...fields }]

const createValidationCases = (clientCertificate, otherCertificate) => [
  ['invalidUrl', buildEndpointRequest({ url: 'erp.test' })],
  ['tooLong', buildEndpointRequest({ url: url + createText(2048) }), { limit: 2048 }],
  ['invalidUrl', buildEndpointRequest({ url: url + 'ç'.repeat(1000) })],
  ['portZero', buildEndpointRequest({ url: 'https://erp.test:0' })],
  ['tooLong', buildEndpointRequest({ description: createText(1001) }), { limit: 1000 }],
  ['tooLong', buildEndpointRequest({ oauth2: { ...oauth2, scope: createText(2001) } }), { limit: 2000 }],
  ['controlCharacters', buildEndpointRequest({ tenant: 'a\tb' })],
  ['tokenUrlCredentials', buildEndpointRequest({ oauth2: { ...oauth2, token_url: 'https://a:b@erp.test' } })],
  ['conflictingAuthorization', buildEndpointRequest({ oauth2, headers: { Authorization: 'x' } })],
  ['reservedHeader', buildEndpointRequest({ headers: { Host: 'x' } }), { name: 'Host' }],
  ['duplicateHeader', buildEndpointRequest({ headers: { a: 'x', A: 'y' } })],
  ['invalidHeader', buildEndpointRequest({ headers: { 'a b': 'x' } })],
  ['invalidHeader', buildEndpointRequest({ headers: { a: 'ç' } })],
  ['tooManyItems', buildEndpointRequest({ headers: { ...Array(21).fill('x') } }), { limit: 20 }],
  ['noEventType', buildEndpointRequest({ event_types: [] })],
  ['invalidEventTypePattern', buildEndpointRequest({ event_types: ['negócio'] })],
  ['noScheme', buildEndpointRequest({ schemes: [] })],
  ['invalidFilter', buildEndpointRequest({ filter: { stage: 'won' } })],
  ['inexactNumber', buildEndpointRequest({ filter: { 'data.id': 2 ** 60 } })],
  ['invalidSecret', buildEndpointRequest({ secret: 'short' })],
  ['invalidStandardSecret', buildEndpointRequest({ secret: createText(100), schemes: ['standard'] })],
  ['invalidRateLimit', buildEndpointRequest({ rate_limit: 0 })],
  ['invalidConcurrency', buildEndpointRequest({ max_concurrency: 1001 })],
  ['invalidTimeout', buildEndpointRequest({ timeout_seconds: 31 })],
  ['invalidSchedule', buildEndpointRequest({ retry_schedule: [1e6] })],
  ['invalidSecret', buildEndpointRequest({ secret: 'ç'.repeat(30) })],
  ['tooManyItems', buildEndpointRequest({ retry_schedule: Array(51).fill(1) }), { limit: 50 }],
  ['dataTooLarge', buildEventRequest({ data: createText(2000) }), { size: 2002, limit: 1024 }],
  ['invalidCertificate', buildEndpointRequest({ tls: { ca: 'text' } })],
  ['incompleteCertificatePair', buildEndpointRequest({ tls: { cert: clientCertificate.cert } })],
  ['invalidPrivateKey', buildEndpointRequest({ tls: { cert: clientCertificate.cert, key: 'text' } })],
  ['keyMismatch', buildEndpointRequest({ tls: { cert: clientCertificate.cert, key: otherCertificate.key } })],
  ['tooManyEndpoints', buildEndpointRequest({ tenant: 'full' }), { limit: 1 }],
  ['schemaNotObject', buildSchemaRequest([])],
  ['unsupportedSchemaDraft', buildSchemaRequest({ $schema: 'http://json-schema.org/draft-04/schema#' })],
  ['unresolvedSchemaRef', buildSchemaRequest({ $ref: '#/$defs/deal' }), { ref: '#/$defs/deal' }],
  ['invalidSchemaPattern', buildSchemaRequest({ pattern: '(' })],
  ['recursiveSchemaRef', buildSchemaRequest({ $ref: '#' })],
  [
    'invalidSchemaKeyword',
    buildSchemaRequest({ properties: { id: { type: 'text' } } }),
    { pointer: '/properties/id/type' },
  ],
  ['invalidSchema', buildSchemaRequest({ $async: true })],
  ['invalidEventType', ['PUT', '/v1/event_types/deal%20won', {}]],
  ['invalidEventType', buildEventRequest({ type: 'deal won' })],
  ['tooLong', buildEventRequest({ type: createText(201) }), { limit: 200 }],
  ['tooDeep', buildEventRequest({ data: JSON.parse('['.repeat(200) + ']'.repeat(200)) }), { limit: 128 }],
  ['reservedTenant', buildEventRequest({ tenant: 'lacre:operator' })],
  ['required', ['POST', '/v1/api_keys', { role: 'viewer' }]],
  ['invalidEmail', ['PATCH', '/v1/tenants/acme', { contacts: [{ email: 'nobody' }] }]],
  ['tooLong', ['PATCH', '/v1/tenants/acme', { name: createText(201) }], { limit: 200 }],
  ['tooLong', ['GET', `/v1/deliveries?event_id=${createText(256)}`], { limit: 255 }],
  ['invalidTimeRange', ['GET', '/v1/deliveries?since=2027-01-02T00:00:00Z&until=2027-01-01T00:00:00Z']],
  ['invalidDate', ['GET', '/v1/deliveries?since=%2B020270-01-01T00:00:00.000Z']],
]

const VIOLATION_CASES = [
  ['required', { required: ['id'] }, {}, { path: 'deal.id' }],
  ['required', { dependentRequired: { a: ['b'] } }, { a: 1 }, { path: 'deal.b' }],
  ['notAllowed', { additionalProperties: false }, { '{{rule}}': 1 }, { path: 'deal.{{rule}}' }],
  ['notAllowed', false, 1],
  ['enum', { enum: ['won', 2] }, 1, { expected: '"won", 2' }],
  ['const', { const: 2 }, 1],
  ['minimum', { minimum: 2 }, 1, { expected: 2 }],
  ['maximum', { items: { maximum: 0.5 } }, [1], { expected: 0.5, path: 'deal[0]' }],
  ['exclusiveMinimum', { exclusiveMinimum: 1 }, 1, { expected: 1 }],
  ['exclusiveMaximum', { exclusiveMaximum: 1 }, 1, { expected: 1 }],
  ['multipleOf', { multipleOf: 2 }, 1, { expected: 2 }],
  ['maxLength', { maxLength: 1 }, 'ab', { expected: 1 }],
  ['minLength', { minLength: 3 }, 'ab', { expected: 3 }],
  ['maxItems', { maxItems: 1 }, [1, 2], { expected: 1 }],
  ['minItems', { minProperties: 1 }, {}, { expected: 1 }],
  ['uniqueItems', { uniqueItems: true }, [1, 1]],
  ['pattern', { pattern: '^\\d{3}$' }, 'a', { expected: '^\\d{3}$' }],
  ['format', { format: 'email' }, 'a', { expected: 'email' }],
  ['anyOf', { anyOf: [{ const: 2 }, { const: 3 }] }, 1],
  ['oneOf', { oneOf: [{}, {}] }, 1],
  ['contains', { contains: { const: 2 } }, [1]],
  ['propertyNames', { propertyNames: { maxLength: 1 } }, { ab: 1 }],
  ['notAllowed', { unevaluatedProperties: false }, { id: 1 }, { path: 'deal.id' }],
  ['maxItems', { prefixItems: [{}], items: false }, [1, 2], { expected: 1 }],
  ['maxItems', { maxProperties: 0 }, { id: 1 }, { expected: 0 }],
  ['minItems', { minItems: 1 }, [], { expected: 1 }],
  ['minimum', { format: 'date', formatMinimum: '2027-01-02' }, '2027-01-01', { expected: '2027-01-02' }],
  [
    'exclusiveMaximum',
    { format: 'date', formatExclusiveMaximum: '2027-01-01' },
    '2027-01-01',
    { expected: '2027-01-01' },
  ],
  ['other', { not: {} }, 1],
]

function translateProblem(problem) {
  return getErrorMessage(new LacreApiError(problem.code, problem.detail, problem))
}

/** Translates the real server's problem document, and asserts that its English text has no effect on the result. */
async function getResponseMessage(lacre, request) {
  const { body: problem } = await lacre.sendRequest(...request)
  const message = translateProblem(problem)
  const params = { ...problem.params, message: NONSENSE }
  expect(translateProblem({ ...problem, title: NONSENSE, detail: NONSENSE, params })).toBe(message)
  return message
}

describe.each(LANGUAGES)('error messages in %s', (locale, t) => {
  beforeAll(() =>
    i18next.init({
      lng: locale,
      resources: { [locale]: { translation: t } },
      interpolation: { escapeValue: false },
    }),
  )

  test('an invalid value has a specific message', async () => {
    const lacre = await startLacre('SQLite', { maxEndpoints: 1, maxDataSize: 1024 })
    await lacre.createEndpoint({ tenant: 'full', kind: 'pull' })
    const { issueCertificate } = createCertificateAuthority()
    for (const [key, request, values] of createValidationCases(issueCertificate(), issueCertificate()))
      expect.soft(await getResponseMessage(lacre, request), key).toBe(interpolate(t.validation[key], values))
  })

  test('a schema mismatch names the field and the rule', async () => {
    const lacre = await startLacre('SQLite')
    for (const [key, deal, value, { path = 'deal', ...values } = {}] of VIOLATION_CASES) {
      await lacre.requestJson(...buildSchemaRequest({ properties: { deal } }))
      const subject = interpolate(t.schemaViolations.field, { path })
      const rule = interpolate(t.schemaViolations[key], values)
      expect
        .soft(await getResponseMessage(lacre, buildEventRequest({ data: { deal: value } })), key)
        .toBe(interpolate(t.schemaViolations.message, { subject, rule }))
    }
    const exampleRequest = [
      'PUT',
      '/v1/event_types/deal.won',
      { schema: { type: ['object', 'array'] }, example: 1 },
    ]
    expect(await getResponseMessage(lacre, exampleRequest)).toMatch(
      /the JSON must be an object or a list|o JSON deve ser um objeto ou uma lista/,
    )
  })

  test.each([
    ['schema_timeout', 'timeout'],
    ['schema_recursion', 'recursion'],
  ])('%s has its own rule', (reason, key) => {
    const { message, root, [key]: rule } = t.schemaViolations
    expect(translateProblem({ code: 'schema_violation', reason, field: 'data' })).toBe(
      interpolate(message, { subject: root, rule }),
    )
  })

  test("each reason's params fill all the placeholders of its message", () => {
    for (const reason of PROBLEM_REASONS) {
      const { code, formatDetail } = REASON_DEFINITIONS[reason]
      // The proxy records each param that formatDetail reads. reserved_header also has `name`, which it does not read.
      const params = reason === 'reserved_header' ? { name: 'Host' } : {}
      const createValue = (name) => (['allowed', 'types', 'expected'].includes(name) ? ['string'] : 'value')
      formatDetail(new Proxy(params, { get: (_, name) => (params[name] = createValue(name)) }))
      const message = translateProblem({ code, reason, params, field: 'data', detail: NONSENSE })
      expect(message, reason).not.toMatch(/Zxqv|\{\{|undefined|(problems|validation|schemaViolations)\.\w/)
    }
  })

  test("an unknown reason falls back to its code's message, and an unknown code to internal_error", () => {
    for (const code of [...Object.keys(t.problems), 'of_a_later_version']) {
      for (const reason of ['of_a_later_version', undefined]) {
        const message = translateProblem({ code, reason, field: 'secret', detail: NONSENSE })
        expect(message).toBe(t.problems[code] ?? t.problems.internal_error)
        expect(message).not.toContain('{{')
      }
    }
  })
})
