import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { ensureSystemProgram } from '../../../scripts/system-program.mjs'
import { getEventIds, neverRespond, SECOND, startDeliveryFixture } from '../../support/delivery-fixture.ts'
import { createTemporaryDirectory, ENGINES } from '../../support/engines.ts'
import { findFreePort } from '../../support/free-port.ts'
import { startReceiver } from '../../support/receiver.ts'

/** Creates a certificate for 127.0.0.1 that expired in 2021, and the CA that signed it. */
function createExpiredCertificate() {
  const cwd = createTemporaryDirectory()
  const runOpenssl = (args) =>
    execFileSync(ensureSystemProgram('openssl'), args.split(' '), { cwd, stdio: 'pipe' })
  const newKeyArgs = '-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes'
  const caConfig = 'database=index\nserial=serial\nnew_certs_dir=.\ndefault_md=sha256\ncopy_extensions=copy'
  writeFileSync(
    join(cwd, 'conf'),
    `[ca]\ndefault_ca=test_ca\n[test_ca]\n${caConfig}\npolicy=any\n[any]\nCN=supplied\n`,
  )
  writeFileSync(join(cwd, 'index'), '')
  runOpenssl(`req -x509 ${newKeyArgs} -subj /CN=authority -keyout ca-key -out ca`)
  runOpenssl(
    `req ${newKeyArgs} -subj /CN=receiver -addext subjectAltName=IP:127.0.0.1 -keyout key -out request`,
  )
  runOpenssl(
    'ca -batch -notext -rand_serial -config conf -cert ca -keyfile ca-key -in request -out cert ' +
      '-startdate 20200101000000Z -enddate 20210101000000Z',
  )
  return Object.fromEntries(
    ['ca', 'cert', 'key'].map((name) => [name, readFileSync(join(cwd, name), 'utf8')]),
  )
}

describe.each(ENGINES)('on %s', (engine) => {
  test('only a 2xx status is a success', async () => {
    const { publishAndWaitForAttempt } = await startDeliveryFixture(
      engine,
      ({ body }) => JSON.parse(body).data,
    )
    for (const status_code of [200, 201, 202, 204, 299]) {
      expect(await publishAndWaitForAttempt({ data: status_code })).toMatchObject({
        status: 'succeeded',
        next_attempt_at: null,
        attempts: [{ number: 1, status_code, error: null, error_reason: null, error_detail: null }],
      })
    }
    for (const status_code of [400, 401, 404, 409, 410, 429, 500, 503]) {
      expect(await publishAndWaitForAttempt({ data: status_code })).toMatchObject({
        status: 'pending',
        attempts: [
          {
            status_code,
            error: 'http_status',
            error_reason: 'http_status',
            error_detail: expect.stringContaining(`${status_code}`),
          },
        ],
      })
    }
  })

  test('a 3xx is never followed', async () => {
    const redirectTarget = await startReceiver()
    const { publishAndWaitForAttempt } = await startDeliveryFixture(engine, ({ body, response }) => {
      response.writeHead(JSON.parse(body).data, { location: redirectTarget.url }).end()
    })
    for (const status_code of [301, 302, 303, 307, 308]) {
      const expectedFailure = {
        status: 'pending',
        attempts: [{ status_code, error: 'redirect', error_reason: 'redirect' }],
      }
      expect(await publishAndWaitForAttempt({ data: status_code })).toMatchObject(expectedFailure)
    }
    expect(redirectTarget.requests).toEqual([])
  })

  test('an interim 1xx response is not recorded as the status', async () => {
    const { publishAndWaitForAttempt } = await startDeliveryFixture(engine, ({ response }) => {
      response.writeProcessing()
      response.writeEarlyHints({ link: '</a.css>; rel=preload' })
      return 500
    })
    expect(await publishAndWaitForAttempt()).toMatchObject({
      status: 'pending',
      attempts: [{ status_code: 500 }],
    })
  })

  test('an unsolicited 100 Continue does not fail a delivery', async () => {
    const { publishAndWaitForAttempt } = await startDeliveryFixture(engine, ({ response }) => {
      response.writeContinue()
      return 200
    })
    expect(await publishAndWaitForAttempt()).toMatchObject({
      status: 'succeeded',
      attempts: [{ status_code: 200 }],
    })
  })

  test('no status within 10 s is a timeout, and the connection is dropped', async () => {
    const { lacre, receiver } = await startDeliveryFixture(engine, neverRespond)
    const { id } = await lacre.publishEvent()
    const [{ response }] = await receiver.waitForRequests()
    lacre.clock.advanceTime(10 * SECOND)
    await once(response, 'close')

    const { status, attempts } = await lacre.waitForDelivery(id, { attempt_count: 1 })
    expect(status).toBe('pending')
    expect(attempts).toMatchObject([
      {
        error: 'timeout',
        error_reason: 'response_timeout',
        status_code: null,
        error_detail: 'No response status was received within 10s.',
      },
    ])
    expect(attempts[0].duration_ms).toBeGreaterThanOrEqual(9990)
  })

  test('time spent queued is not part of the timeout', async () => {
    const { lacre, receiver } = await startDeliveryFixture(engine, neverRespond, {
      endpoint: { max_concurrency: 1 },
    })
    await lacre.requestJson('POST', '/v1/events/batch', { events: Array(4).fill({ type: 'a', data: 0 }) })
    for (let count = 1; count <= 4; count++) {
      const { response, headers } = (await receiver.waitForRequests(count))[count - 1]
      lacre.clock.advanceTime(4 * SECOND)
      response.end()
      await lacre.waitForDelivery(headers['x-webhook-id'], {
        status: 'succeeded',
        attempts: [{ error: null }],
      })
    }
  })

  test('the first 4 KiB of the response body is stored', async () => {
    const { publishAndWaitForAttempt } = await startDeliveryFixture(engine, ({ response }) => {
      response.end('a'.repeat(4096) + 'b'.repeat(1_000_000))
    })
    const expectedDelivery = { status: 'succeeded', attempts: [{ response_body: 'a'.repeat(4096) }] }
    expect(await publishAndWaitForAttempt()).toMatchObject(expectedDelivery)
  })

  test('a 200 with the bytes FF 00 succeeds on the first attempt, and the history is readable', async () => {
    const { publishAndWaitForAttempt } = await startDeliveryFixture(
      engine,
      ({ response }) => void response.end(Buffer.from([0xff, 0])),
    )
    expect(await publishAndWaitForAttempt()).toMatchObject({
      status: 'succeeded',
      attempts: [{ response_body: '\ufffd\ufffd' }],
    })
  })

  test('a 200 with a slow, endless body succeeds, and the connection is closed at the deadline', async () => {
    const writeSlowBody = ({ response }) => {
      response.write('.')
      const timer = setInterval(() => response.write('.'), 20)
      response.on('close', () => clearInterval(timer))
    }
    const { lacre, receiver, advanceAndDispatch } = await startDeliveryFixture(engine, writeSlowBody)
    const { id } = await lacre.publishEvent()
    const [{ response }] = await receiver.waitForRequests()
    await advanceAndDispatch(0)
    lacre.clock.advanceTime(10 * SECOND)
    await once(response, 'close')
    await lacre.waitForDelivery(id, { status: 'succeeded', attempts: [{ status_code: 200, error: null }] })
  })

  test('a 200 with a truncated body, or a fast, endless body, succeeds', async () => {
    const { receiver, publishAndWaitForAttempt } = await startDeliveryFixture(engine, ({ response }) => {
      response.writeHead(200, { 'content-length': 100 }).write('a', () => response.socket.end())
    })
    expect(await publishAndWaitForAttempt()).toMatchObject({ status: 'succeeded' })
    receiver.handler = ({ response }) => {
      const writeChunk = () => response.write(Buffer.alloc(100_000, 'a'))
      response.on('drain', writeChunk)
      writeChunk()
    }
    expect(await publishAndWaitForAttempt()).toMatchObject({ status: 'succeeded' })
  })

  test.for(['destroy', 'resetAndDestroy'])(
    'a reused connection that is closed by %s before any response is replaced within the attempt',
    async (closeMethod) => {
      const usedSockets = new Set()
      const { receiver, publishAndWaitForAttempt } = await startDeliveryFixture(
        engine,
        ({ response: { socket } }) => {
          if (usedSockets.has(socket)) return void socket[closeMethod]()
          usedSockets.add(socket)
          return 200
        },
      )
      await publishAndWaitForAttempt()
      const { event_id, ...delivery } = await publishAndWaitForAttempt()
      expect(delivery).toMatchObject({ status: 'succeeded', attempts: [{ number: 1 }] })
      expect(getEventIds(receiver.requests).slice(1)).toEqual([event_id, event_id])
      expect(receiver.requests[2].headers['x-webhook-attempt']).toBe('1')
    },
  )

  test('a reused connection is replaced only once, and a new connection is never replaced', async () => {
    const { receiver, publishAndWaitForAttempt } = await startDeliveryFixture(engine)
    await publishAndWaitForAttempt()
    receiver.handler = ({ response }) => void response.socket.destroy()
    const expectedFailure = {
      status: 'pending',
      attempts: [{ error: 'connection', error_reason: 'connection_closed' }],
    }
    expect(await publishAndWaitForAttempt()).toMatchObject(expectedFailure)
    expect(receiver.requests).toHaveLength(3)
    expect(await publishAndWaitForAttempt()).toMatchObject(expectedFailure)
    expect(receiver.requests).toHaveLength(4)
  })

  test('a refused connection, a non-HTTP response and a port without TLS each have their own error_reason', async () => {
    const { lacre, receiver, path, publishAndWaitForAttempt } = await startDeliveryFixture(
      engine,
      ({ response }) => {
        response.socket.end('220 mail ready\r\n')
      },
    )
    for (const [url, error, error_reason, detailPattern] of [
      [receiver.url, 'connection', 'invalid_http_response', /not valid HTTP/],
      [`http://127.0.0.1:${await findFreePort()}`, 'connection', 'connection_refused', /refused/],
      [`https://127.0.0.1:${receiver.port}`, 'tls', 'tls_not_supported', /does not support TLS/],
    ]) {
      await lacre.requestJson('PATCH', path, { url })
      expect(await publishAndWaitForAttempt()).toMatchObject({
        status: 'pending',
        attempts: [
          { status_code: null, error, error_reason, error_detail: expect.stringMatching(detailPattern) },
        ],
      })
    }
  })

  test('an expired certificate is reported as certificate_expired, and no request is sent', async () => {
    const { ca, ...tls } = createExpiredCertificate()
    const receiver = await startReceiver(undefined, { tls })
    const { publishAndWaitForAttempt } = await startDeliveryFixture(engine, undefined, {
      endpoint: { url: receiver.url, tls: { ca } },
    })
    expect((await publishAndWaitForAttempt()).attempts).toMatchObject([
      {
        error: 'tls',
        error_reason: 'certificate_expired',
        error_detail: "The server's certificate has expired.",
      },
    ])
    expect(receiver.requests).toEqual([])
  })

  test('a failed DNS lookup is retried like any other failure', async () => {
    let resolveHost = async () => ['127.0.0.1']
    const { lacre, receiver, path, publishAndWaitForAttempt, advanceToNextAttempt } =
      await startDeliveryFixture(engine, undefined, {
        resolver: () => resolveHost(),
      })
    await lacre.requestJson('PATCH', path, { url: `http://receiver.test:${receiver.port}` })
    resolveHost = () => Promise.reject(Object.assign(new Error('lookup failed'), { code: 'ESERVFAIL' }))
    const delivery = await publishAndWaitForAttempt()
    expect(delivery).toMatchObject({
      status: 'pending',
      attempts: [{ error: 'dns', error_reason: 'dns_lookup_failed' }],
    })
    resolveHost = async () => ['127.0.0.1']
    expect(await advanceToNextAttempt(delivery)).toMatchObject({ status: 'succeeded' })
  })
})
