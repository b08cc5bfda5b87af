import { randomUUID } from 'node:crypto'
import { OAuth2Server } from 'oauth2-mock-server'
import { describe, expect, onTestFinished, test } from 'vitest'
import { createCertificateAuthority } from '../../support/certificates.ts'
import { startServerProcess } from '../../support/command.ts'
import { getSignatureTimestamp } from '../../support/delivery-fixture.ts'
import {
  createRange,
  ENDPOINTS_PATH,
  expectProblem,
  publishEventBatch,
  sendTestRequest,
  waitUntilDrained,
} from '../../support/endpoint-helpers.ts'
import { createEmptyStorage, ENGINES } from '../../support/engines.ts'
import { createStaticResolver, startLacre } from '../../support/lacre.ts'
import { startReceiver } from '../../support/receiver.ts'

const client = { client_id: 'routa app', client_secret: 'hunter2:+' }
const createJsonHandler =
  (status, json) =>
  ({ response }) =>
    void response.writeHead(status).end(JSON.stringify(json))

async function startTokenServer() {
  const server = new OAuth2Server()
  await server.issuer.keys.generate('ES256')
  await server.start(0, '127.0.0.1')
  onTestFinished(() => server.stop())
  const grants = []
  server.service.on('beforeTokenSigning', ({ payload }) => Object.assign(payload, { jti: randomUUID() }))
  server.service.on('beforeResponse', ({ body }, request) =>
    grants.push({
      bearer: `Bearer ${body.access_token}`,
      form: request.body,
      authorization: request.headers.authorization,
    }),
  )
  return { grants, token_url: `http://127.0.0.1:${server.address().port}/token` }
}

describe.each(ENGINES)('on %s', (engine) => {
  test('a token is fetched once for many attempts, and renewed once on a 401 and when it expires', async () => {
    const { grants, token_url } = await startTokenServer()
    const lacre = await startLacre(engine)
    let revokedBearer: string
    const receiver = await startReceiver(({ headers: { authorization } }) =>
      authorization !== revokedBearer && grants.some(({ bearer }) => bearer === authorization) ? 200 : 401,
    )
    const oauth2 = { token_url, ...client, scope: 'hooks write' }
    const endpoint = await lacre.createEndpoint({ url: receiver.url, oauth2, retry_schedule: [] })
    expect(JSON.stringify(endpoint)).not.toContain('hunter2')
    const countGrantsAfterBurst = async () => {
      await publishEventBatch(lacre, createRange(15))
      await waitUntilDrained(lacre, endpoint)
      return grants.length
    }

    expect([await countGrantsAfterBurst(), await countGrantsAfterBurst()]).toEqual([1, 1])
    expect(grants[0]).toMatchObject({
      form: { grant_type: 'client_credentials', scope: 'hooks write' },
      authorization: `Basic ${btoa('routa+app:hunter2%3A%2B')}`,
    })
    revokedBearer = grants[0].bearer
    expect(await countGrantsAfterBurst()).toBe(2)
    lacre.clock.advanceTime(3_590_000)
    expect(await countGrantsAfterBurst()).toBe(3)
    const { data } = await lacre.requestJson('GET', '/v1/deliveries?limit=100')
    expect(data).toMatchObject(createRange(60).map(() => ({ status: 'succeeded', attempt_count: 1 })))
  })

  test('a request is signed after its token arrives, and again when it is resent after a 401', async () => {
    const lacre = await startLacre(engine)
    const tokenIssuedAt = []
    const tokenServer = await startReceiver((request) => {
      lacre.clock.advanceTime(3000)
      tokenIssuedAt.push(Math.floor(lacre.clock.now() / 1000))
      return createJsonHandler(200, { access_token: randomUUID() })(request)
    })
    const receiver = await startReceiver(() => (receiver.requests.length === 1 ? 401 : 200))
    const oauth2 = { token_url: tokenServer.url, ...client }
    await lacre.createEndpoint({ url: receiver.url, oauth2, timeout_seconds: 30 })
    await lacre.waitForDelivery((await lacre.publishEvent()).id, { status: 'succeeded', attempt_count: 1 })

    const [firstSignedAt, secondSignedAt] = receiver.requests.map(getSignatureTimestamp)
    expect(firstSignedAt).toBeGreaterThanOrEqual(tokenIssuedAt[0])
    expect(secondSignedAt).toBeGreaterThanOrEqual(tokenIssuedAt[1])
  })

  test('without a token the attempt fails as auth, discloses no secret, and is retried', async () => {
    const lacre = await startLacre(engine)
    const receiver = await startReceiver()
    const handlers = [
      createJsonHandler(401, { error: 'invalid_client', error_description: 'hunter2 is wrong' }),
      createJsonHandler(200, { access_token: 'a\r\nb' }),
      ({ response }) => void response.writeHead(307, { location: receiver.url }).end(),
      () => undefined,
      createJsonHandler(200, { access_token: 'good' }),
    ]
    const tokenServer = await startReceiver((request) => handlers.shift()(request))
    const oauth2 = { token_url: tokenServer.url, ...client }
    await lacre.createEndpoint({
      url: receiver.url,
      oauth2,
      timeout_seconds: 2,
      retry_schedule: [0, 0, 0, 0],
    })
    const { attempts } = await lacre.waitForDelivery((await lacre.publishEvent()).id, { status: 'succeeded' })
    expect(attempts.slice(0, 4)).toMatchObject(
      [
        ['token_request_rejected', /401 \(invalid_client\)/],
        ['token_response_invalid', /no usable access_token/],
        ['token_request_rejected', /status 307/],
        ['token_request_failed', /within the timeout/],
      ].map(([reason, detail]) => ({
        error: 'auth',
        error_reason: reason,
        error_detail: expect.stringMatching(detail),
      })),
    )
    expect(JSON.stringify([attempts, lacre.logs])).not.toContain('hunter2')
    expect(receiver.requests).toMatchObject([{ headers: { authorization: 'Bearer good' } }])
  })
})

test('credentials can be sent in the form body, no two endpoints share a token, and a persistent 401 is a failure', async () => {
  const { grants, token_url } = await startTokenServer()
  const lacre = await startLacre('SQLite')
  const receiver = await startReceiver()
  const settings = {
    url: receiver.url,
    oauth2: { token_url, ...client, auth_method: 'post', audience: 'erp' },
  }
  await sendTestRequest(lacre, await lacre.createEndpoint(settings))
  receiver.handler = () => 401
  expect(await sendTestRequest(lacre, await lacre.createEndpoint(settings))).toMatchObject({
    error: 'http_status',
    error_reason: 'http_status',
    status_code: 401,
  })
  expect(grants).toMatchObject(
    createRange(3).map(() => ({ form: { ...client, audience: 'erp' }, authorization: undefined })),
  )
  expect(receiver.requests.map(({ headers }) => headers.authorization)).toEqual(
    grants.map(({ bearer }) => bearer),
  )
})

test('the token server may require the same client certificate', async () => {
  const lacre = await startLacre('SQLite')
  const { ca, issueCertificate } = createCertificateAuthority()
  const tls = { ...issueCertificate(), ca, requestCert: true, rejectUnauthorized: true }
  const tokenServer = await startReceiver(createJsonHandler(200, { access_token: 'good' }), { tls })
  const { url } = await startReceiver(undefined, { tls })
  const endpoint = await lacre.createEndpoint({
    url,
    tls: { ca, ...issueCertificate() },
    oauth2: { token_url: tokenServer.url, ...client },
  })
  expect(await sendTestRequest(lacre, endpoint)).toMatchObject({ ok: true })
})

test('the token server is trusted through NODE_EXTRA_CA_CERTS, and a receiver with tls.ca is not', async () => {
  const [extraCa, endpointCa, untrustedCa] = createRange(3).map(() => createCertificateAuthority())
  const lacre = await startServerProcess(await createEmptyStorage('SQLite'), {
    env: { NODE_EXTRA_CA_CERTS: extraCa.caFile },
  })
  async function sendWithAuthorities(tokenServerCa, receiverCa) {
    const tokenServer = await startReceiver(createJsonHandler(200, { access_token: 'good' }), {
      tls: tokenServerCa.issueCertificate(),
    })
    const { url } = await startReceiver(undefined, { tls: receiverCa.issueCertificate() })
    const oauth2 = { token_url: tokenServer.url, ...client }
    return sendTestRequest(lacre, await lacre.createEndpoint({ url, tls: { ca: endpointCa.ca }, oauth2 }))
  }
  expect(await sendWithAuthorities(extraCa, endpointCa)).toMatchObject({ ok: true, error: null })
  expect(await sendWithAuthorities(untrustedCa, endpointCa)).toMatchObject({
    error: 'auth',
    error_reason: 'token_request_failed',
  })
  expect(await sendWithAuthorities(extraCa, extraCa)).toMatchObject({
    error: 'tls',
    error_reason: 'certificate_untrusted',
  })
})

test('the token URL is checked by the address guard when it is saved and when it is dialled', async () => {
  const dnsRecords = { 'login.test': ['127.0.0.1'] }
  const lacre = await startLacre('SQLite', { resolver: createStaticResolver(dnsRecords) })
  const [receiver, blockedReceiver] = [
    await startReceiver(),
    await startReceiver(undefined, { host: '127.0.0.2' }),
  ]
  const createEndpoint = (token_url) =>
    lacre.sendRequest('POST', ENDPOINTS_PATH, { url: receiver.url, oauth2: { token_url, ...client } })
  await expectProblem(createEndpoint(blockedReceiver.url), 'oauth2.token_url', /--allow-network/)
  await expectProblem(createEndpoint('https://a:b@login.test'), 'oauth2.token_url', /credentials/)

  const { body: endpoint } = await createEndpoint(`http://login.test:${blockedReceiver.port}`)
  dnsRecords['login.test'] = ['127.0.0.2']
  expect(await sendTestRequest(lacre, endpoint)).toMatchObject({
    error: 'blocked_address',
    error_reason: 'address_not_public',
  })
  expect([blockedReceiver.requests, receiver.requests]).toEqual([[], []])
})
