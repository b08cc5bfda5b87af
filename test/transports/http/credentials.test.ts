import { describe, expect, test } from 'vitest'
import { createCertificateAuthority } from '../../support/certificates.ts'
import {
  createRange,
  ENDPOINTS_PATH,
  expectProblem,
  getEndpointPath,
  sendTestRequest,
} from '../../support/endpoint-helpers.ts'
import { ENGINES } from '../../support/engines.ts'
import { createStaticResolver, startLacre } from '../../support/lacre.ts'
import { startReceiver } from '../../support/receiver.ts'

describe.each(ENGINES)('on %s', (engine) => {
  test('custom headers and Basic credentials are sent, and never shown or logged', async () => {
    const lacre = await startLacre(engine)
    const receiver = await startReceiver(() => 500)
    const url = `${receiver.url.replace('//', '//jo%C3%A3o:hunter2%40@')}/in?a=1`
    const endpoint = await lacre.createEndpoint({ url, headers: { 'X-Key': 'hunter2' } })
    expect(endpoint).toMatchObject({
      url: `${receiver.url}/in?a=1`,
      basic_auth: true,
      header_names: ['X-Key'],
    })
    const delivery = await lacre.waitForDelivery((await lacre.publishEvent()).id, { attempt_count: 1 })

    const basic = Buffer.from('joão:hunter2@').toString('base64')
    expect(receiver.requests).toMatchObject([
      { path: '/in?a=1', headers: { 'x-key': 'hunter2', authorization: `Basic ${basic}` } },
    ])
    const visibleOutput = JSON.stringify([
      endpoint,
      delivery,
      lacre.logs,
      await lacre.requestJson('GET', ENDPOINTS_PATH),
    ])
    for (const secret of ['hunter2', basic]) expect(visibleOutput).not.toContain(secret)
  })

  test('credentials are never sent to another origin', async () => {
    const lacre = await startLacre(engine)
    const [originalReceiver, otherReceiver] = [await startReceiver(), await startReceiver()]
    const endpoint = await lacre.createEndpoint({
      url: originalReceiver.url.replace('//', '//a:b@'),
      headers: { 'X-Key': 'k' },
    })
    await lacre.requestJson('PATCH', getEndpointPath(endpoint), { url: `${originalReceiver.url}/moved` })
    await sendTestRequest(lacre, endpoint)
    expect(originalReceiver.requests[0].headers).toMatchObject({
      'x-key': 'k',
      authorization: `Basic ${btoa('a:b')}`,
    })

    originalReceiver.handler = ({ response }) =>
      void response.writeHead(307, { location: otherReceiver.url }).end()
    expect(await sendTestRequest(lacre, endpoint)).toMatchObject({
      error: 'redirect',
      error_reason: 'redirect',
    })
    await expectProblem(
      lacre.sendRequest('PATCH', getEndpointPath(endpoint), { url: otherReceiver.url }),
      'headers',
      /given again, or cleared/,
    )
    expect(
      await lacre.requestJson('PATCH', getEndpointPath(endpoint), { url: otherReceiver.url, headers: null }),
    ).toMatchObject({
      basic_auth: false,
    })
    await sendTestRequest(lacre, endpoint)
    expect(otherReceiver.requests.map(({ headers }) => [headers['x-key'], headers.authorization])).toEqual([
      [undefined, undefined],
    ])
  })

  test('a private CA and a client certificate reach a server that requires both, for that endpoint only', async () => {
    const lacre = await startLacre(engine)
    const [{ ca, issueCertificate }, otherAuthority] = [
      createCertificateAuthority(),
      createCertificateAuthority(),
    ]
    const { url, requests } = await startReceiver(undefined, {
      tls: { ...issueCertificate(), ca, requestCert: true, rejectUnauthorized: true },
    })
    const { cert, key } = issueCertificate()
    const toWindowsText = (pem) => `\ufeff${pem.replaceAll('\n', '\r\n')}\r\n`
    const tls = {
      ca: toWindowsText(otherAuthority.ca + ca),
      cert: toWindowsText(cert),
      key: toWindowsText(key),
    }
    const endpoint = await lacre.createEndpoint({ url, tls })
    expect(endpoint.tls).toEqual({ ca: true, client_certificate: true })
    await lacre.waitForDelivery((await lacre.publishEvent()).id, { status: 'succeeded' })

    // The first endpoint's connection is still open, and must not be reused for these.
    for (const [otherTls, error, reason, detail] of [
      [null, /tls/, /^certificate_self_signed$/, /not trusted/],
      [{ ca: otherAuthority.ca, cert, key }, /tls/, /^certificate_self_signed$/, /not trusted/],
      [{ ca }, /tls/, /^client_certificate_required$/, /requires a client certificate/],
      [
        { ca, ...otherAuthority.issueCertificate() },
        /tls|connection/,
        /^(client_certificate_rejected|connection_closed)$/,
        /client certificate|closed/,
      ],
    ] as const) {
      expect(
        await sendTestRequest(lacre, await lacre.createEndpoint({ url, tls: otherTls, tenant: 'other' })),
      ).toMatchObject({
        error: expect.stringMatching(error),
        error_reason: expect.stringMatching(reason),
        error_detail: expect.stringMatching(detail),
      })
    }
    expect(requests).toHaveLength(1)
  })
})

test('a private CA allows neither another host name nor a blocked address', async () => {
  const dnsRecords = { 'right.test': ['127.0.0.1'], 'wrong.test': ['127.0.0.1'] }
  const lacre = await startLacre('SQLite', { resolver: createStaticResolver(dnsRecords) })
  const { ca, issueCertificate } = createCertificateAuthority()
  const tls = issueCertificate('DNS:right.test,DNS:private.test')
  const [allowedReceiver, blockedReceiver] = [
    await startReceiver(undefined, { tls }),
    await startReceiver(undefined, { tls, host: '127.0.0.2' }),
  ]
  const createEndpoint = (host) => lacre.createEndpoint({ url: `https://${host}`, tls: { ca } })
  expect(
    await sendTestRequest(lacre, await createEndpoint(`right.test:${allowedReceiver.port}`)),
  ).toMatchObject({ ok: true })
  expect(
    await sendTestRequest(lacre, await createEndpoint(`wrong.test:${allowedReceiver.port}`)),
  ).toMatchObject({
    error_reason: 'certificate_host_mismatch',
    error_detail: expect.stringMatching(/another host name/),
  })
  const reboundEndpoint = await createEndpoint(`private.test:${blockedReceiver.port}`)
  dnsRecords['private.test'] = ['127.0.0.2']
  expect(await sendTestRequest(lacre, reboundEndpoint)).toMatchObject({
    error: 'blocked_address',
    error_reason: 'address_not_public',
  })
  expect(blockedReceiver.requests).toEqual([])
})

test('a client certificate and OAuth2 credentials must be given again when the origin of a URL changes', async () => {
  const lacre = await startLacre('SQLite')
  const tls = createCertificateAuthority().issueCertificate()
  const oauth2 = { token_url: 'https://login.test/token', client_id: 'a', client_secret: 'b' }
  const endpoint = await lacre.createEndpoint({ url: 'https://home.test', tls, oauth2 })
  const updateEndpoint = (settings) => lacre.sendRequest('PATCH', getEndpointPath(endpoint), settings)
  await expectProblem(updateEndpoint({ url: 'https://away.test', tls }), 'oauth2', /given again/)
  await expectProblem(updateEndpoint({ url: 'https://home.test:8443', oauth2 }), 'tls', /given again/)
  const movedOAuth2 = { ...oauth2, token_url: 'https://away.test/token' }
  await expectProblem(updateEndpoint({ oauth2: movedOAuth2 }), 'tls', /given again/)
  await expectProblem(
    updateEndpoint({ oauth2: { ...movedOAuth2, client_secret: undefined }, tls }),
    'oauth2.client_secret',
    /required/,
  )
  expect((await updateEndpoint({ oauth2: { ...oauth2, client_secret: 'new' } })).status).toBe(200)
  expect((await updateEndpoint({ url: 'https://away.test', oauth2: movedOAuth2, tls })).status).toBe(200)
})

test('an invalid header or certificate is rejected, with the cause', async () => {
  const lacre = await startLacre('SQLite')
  const { ca, issueCertificate } = createCertificateAuthority()
  const { cert, key } = issueCertificate()
  const createEndpoint = (settings) =>
    lacre.sendRequest('POST', ENDPOINTS_PATH, { url: 'https://receiver.test', ...settings })
  for (const name of [
    'Host',
    'content-length',
    'Lacre-Signature',
    'webhook-id',
    'SVIX-ID',
    'X-Webhook-Id',
    'Proxy-Authorization',
  ])
    await expectProblem(createEndpoint({ headers: { [name]: '1' } }), `headers.${name}`, /sets itself/)
  for (const [settings, field, detail] of [
    [{ headers: { 'a b': '1' } }, 'headers.a b', /valid header name/],
    [{ headers: { A: '1\r\nB: 2' } }, 'headers.A', /one line/],
    [{ headers: { A: '1', a: '2' } }, 'headers.a', /twice/],
    [{ headers: Object.fromEntries(createRange(21).map((index) => [`H${index}`, '1'])) }, 'headers', /20/],
    [
      { url: 'https://a:b@receiver.test', headers: { authorization: 'x' } },
      'headers.Authorization',
      /one Authorization/,
    ],
    [{ tls: {} }, 'tls', /must have ca/],
    [{ tls: { ca: 'nonsense' } }, 'tls.ca', /PEM/],
    [{ tls: { ca: ca + cert.slice(0, 200) } }, 'tls.ca', /PEM/],
    [{ tls: { cert } }, 'tls.key', /required/],
    [{ tls: { cert, key: cert } }, 'tls.key', /private key/],
    [{ tls: { cert, key: issueCertificate().key } }, 'tls.key', /not the key of/],
    [{ url: 'http://127.0.0.1:1', tls: { ca } }, 'tls', /https/],
  ] as const)
    await expectProblem(createEndpoint(settings), field, detail)
  lacre.clock.advanceTime(3 * 86_400_000)
  await expectProblem(createEndpoint({ tls: { cert, key } }), 'tls.cert', /expired/)
})
