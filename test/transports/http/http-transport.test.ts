import { once } from 'node:events'
import http from 'node:http'
import { connect, createServer, type Socket } from 'node:net'
import { describe, expect, test, vi } from 'vitest'
import { VERSION } from '../../../src/lib/version.ts'
import { findFreePort } from '../../support/free-port.ts'
import {
  createEndpointFixture,
  createSender,
  matchFailure,
  matchStatusFailure,
  OK_RESPONSE,
  SUCCESS,
  startListening,
  startRawServer,
  waitUntilClosed,
} from '../fixtures.ts'

const CONNECTION_CLOSED = matchFailure('connection', 'connection_closed', 'closed the connection')
const INVALID_HTTP = matchFailure('connection', 'invalid_http_response', 'not valid HTTP')
const TIMEOUT = matchFailure('timeout', 'response_timeout', 'within 10s')

const createFailingResolver = (code: string) => () => Promise.reject(Object.assign(new Error(), { code }))

describe('responses', () => {
  test.each([
    [
      'a 103 before the status',
      `HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n${OK_RESPONSE}`,
      { ...SUCCESS, response_body: 'ok' },
    ],
    ['HTTP/1.0 with no length', 'HTTP/1.0 200 OK\r\n\r\nfine', { ...SUCCESS, response_body: 'fine' }],
    [
      'a truncated body',
      'HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nhalf',
      { ...SUCCESS, response_body: 'half' },
    ],
    ['an invalid chunk', 'HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\nzz\r\n', SUCCESS],
    ['bytes after the body', `${OK_RESPONSE}and more`, { ...SUCCESS, response_body: 'ok' }],
    [
      'a 204 with a length',
      'HTTP/1.1 204 No Content\r\nContent-Length: 5\r\n\r\n',
      { ...SUCCESS, status_code: 204 },
    ],
    ['a binary body', 'HTTP/1.1 200 OK\r\n\r\n\xff\x00', { ...SUCCESS, response_body: '\ufffd\ufffd' }],
    ['a 304', 'HTTP/1.1 304 Not Modified\r\n\r\n', matchStatusFailure(304, 'rejected', 'redirect')],
    ['an unknown status', 'HTTP/1.1 999 Odd\r\n\r\n', matchStatusFailure(999, 'retryable')],
    [
      'Retry-After twice',
      'HTTP/1.1 429 No\r\nRETRY-AFTER: 7\r\nRetry-After: 9\r\n\r\n',
      { ...matchStatusFailure(429, 'throttled'), retryAfterMs: 7000 },
    ],
    ['a header named like a property', 'HTTP/1.1 200 OK\r\n__proto__: a\r\nconstructor: b\r\n\r\n', SUCCESS],
    ['another protocol', 'SSH-2.0-OpenSSH\r\n', INVALID_HTTP],
    ['oversized headers', `HTTP/1.1 200 OK\r\n${'A: b\r\n'.repeat(50_000)}`, SUCCESS],
    [
      'an upgrade',
      'HTTP/1.1 101 Go\r\nConnection: upgrade\r\nUpgrade: x\r\n\r\n',
      matchFailure('connection', 'unexpected_interim_response', 'interim'),
    ],
    ['an unsolicited 100', `HTTP/1.1 100 Continue\r\n\r\n${OK_RESPONSE}`, SUCCESS],
    ['no bytes', '', CONNECTION_CLOSED],
  ])('%s', async (_, bytes, expected) => {
    const { url, sockets } = await startRawServer((socket) => socket.end(bytes, 'latin1'))
    expect(await createSender().sendRequest(url)).toMatchObject(expected)
    expect(sockets).toHaveLength(1)
  })

  test.each([
    [200, SUCCESS],
    [299, { ...SUCCESS, status_code: 299 }],
    [300, matchStatusFailure(300, 'rejected', 'redirect')],
    [399, matchStatusFailure(399, 'rejected', 'redirect')],
    [400, matchStatusFailure(400, 'rejected')],
    [404, matchStatusFailure(404, 'rejected')],
    [410, matchStatusFailure(410, 'gone')],
    [429, { ...matchStatusFailure(429, 'throttled'), retryAfterMs: 7000 }],
    [499, matchStatusFailure(499, 'rejected')],
    [500, matchStatusFailure(500, 'retryable')],
    [502, matchStatusFailure(502, 'retryable')],
    [503, { ...matchStatusFailure(503, 'throttled'), retryAfterMs: 7000 }],
  ])('status %i is classified, and Retry-After applies only if it is throttled', async (status, expected) => {
    const { url } = await startRawServer((socket) =>
      socket.end(`HTTP/1.1 ${status} Status\r\nRetry-After: 7\r\n\r\nbody`),
    )
    expect(await createSender().sendRequest(url)).toMatchObject({
      retryAfterMs: 0,
      response_body: 'body',
      ...expected,
    })
  })

  test('an infinite body is truncated to 4 KiB, and its connection is closed', async () => {
    const { url, sockets } = await startRawServer((socket) => {
      const writeChunk = () => socket.write('x'.repeat(30_000), (error) => error || writeChunk())
      socket.write('HTTP/1.1 200 OK\r\n\r\n', writeChunk)
    })
    expect(await createSender().sendRequest(url)).toMatchObject({
      ...SUCCESS,
      response_body: 'x'.repeat(4096),
    })
    await waitUntilClosed(sockets[0])
  })

  test('a status sent before the request body was read is the result', async () => {
    const earlyResponder = createServer((socket) =>
      socket.once('data', () => socket.pause().write('HTTP/1.1 413 Big\r\nContent-Length: 0\r\n\r\n')),
    )
    const { url } = await startListening(earlyResponder)
    const { sendRequest } = createSender()
    for (let index = 0; index < 2; index++)
      expect(await sendRequest(url, 'x'.repeat(16 << 20))).toMatchObject(matchStatusFailure(413, 'rejected'))
  })
})

describe('the timeout', () => {
  test('covers the DNS lookup, and no connection is opened after it', async () => {
    const { port, sockets } = await startRawServer((socket) => socket.write(OK_RESPONSE))
    const lookups: ((addresses: string[]) => void)[] = []
    const sender = createSender({ resolve: () => new Promise((resolve) => lookups.push(resolve)) })
    const result = sender.sendRequest(`http://slow.test:${port}/`)
    await vi.waitUntil(() => lookups.length > 0, 20_000)
    sender.fireTimers()
    expect(await result).toMatchObject(TIMEOUT)
    lookups[0](['127.0.0.1'])
    await sender.sendRequest(`http://127.0.0.1:${port}/`)
    expect(sockets).toHaveLength(1)
  })

  test.each(['http', 'https'])('closes an unresponsive %s connection', async (scheme) => {
    const { server, port } = await startListening(createServer())
    const sender = createSender()
    const result = sender.sendRequest(`${scheme}://127.0.0.1:${port}/`)
    const [socket] = await once(server, 'connection')
    await once(socket, 'data')
    sender.fireTimers()
    expect(await result).toMatchObject(TIMEOUT)
    await waitUntilClosed(socket)
  })
})

describe('connections', () => {
  test('are reused, and a pending request blocks no other to its origin', async () => {
    const { url, sockets } = await startRawServer(
      (socket, requestCount) => requestCount > 1 && socket.write(OK_RESPONSE),
    )
    const sender = createSender()
    const pendingResult = sender.sendRequest(url)
    await vi.waitUntil(() => sockets[0]?.bytesRead, 20_000)
    for (let index = 0; index < 5; index++) expect(await sender.sendRequest(url)).toMatchObject(SUCCESS)
    expect(sockets).toHaveLength(2)
    sender.fireTimers()
    expect(await pendingResult).toMatchObject(TIMEOUT)
  })

  test('a connection that the receiver closes after each response is replaced', async () => {
    const { url, sockets } = await startRawServer((socket) =>
      socket.end('HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 0\r\n\r\n'),
    )
    const { sendRequest } = createSender()
    for (let index = 0; index < 5; index++) expect(await sendRequest(url)).toMatchObject(SUCCESS)
    expect(sockets).toHaveLength(5)
  })

  test.each([
    ['closed as it is reused is replaced immediately', [OK_RESPONSE, 'close', OK_RESPONSE], SUCCESS, 2],
    ['reset as it is reused is replaced immediately', [OK_RESPONSE, 'reset', OK_RESPONSE], SUCCESS, 2],
    ['is replaced only once', [OK_RESPONSE, 'close', 'close', OK_RESPONSE], CONNECTION_CLOSED, 2],
    [
      'with a partial response is not replaced',
      [OK_RESPONSE, 'HTTP/1.1 2', OK_RESPONSE],
      CONNECTION_CLOSED,
      1,
    ],
  ])('a connection %s', async (_, script, expected, expectedConnectionCount) => {
    const { url, sockets } = await startRawServer((socket, requestCount) => {
      const step = script[requestCount - 1]
      if (step === 'reset') socket.resetAndDestroy()
      else if (step === OK_RESPONSE) socket.write(OK_RESPONSE)
      else socket.end(step === 'close' ? '' : step)
    })
    const { sendRequest } = createSender()
    await sendRequest(url)
    expect(await sendRequest(url)).toMatchObject(expected)
    expect(sockets).toHaveLength(expectedConnectionCount)
  })

  test('ECONNREFUSED is connection_refused', async () => {
    expect(await createSender().sendRequest(`http://127.0.0.1:${await findFreePort()}/`)).toMatchObject(
      matchFailure('connection', 'connection_refused', 'refused'),
    )
  })
})

describe('host names', () => {
  test('only the allowed addresses of a name are dialled, in order', async () => {
    const { port } = await startRawServer((socket) => socket.write(OK_RESPONSE))
    const blockedServer = await startListening(createServer(), '127.0.0.2', port)
    const resolve = async (host: string) =>
      host === 'mixed.test' ? ['127.0.0.2', '127.0.0.3', '127.0.0.1'] : ['127.0.0.2']
    const { sendRequest } = createSender({ resolve, allowNetwork: ['127.0.0.1', '127.0.0.3'] })
    expect(await sendRequest(`http://mixed.test:${port}/`)).toMatchObject(SUCCESS)
    for (const host of ['private.test', '127.0.0.2', '[::ffff:127.0.0.2]'])
      expect(await sendRequest(`http://${host}:${port}/`)).toMatchObject(
        matchFailure('blocked_address', 'address_not_public', '--allow-network'),
      )
    expect(blockedServer.sockets).toEqual([])
  })

  test('a trailing dot makes the name absolute', async () => {
    const { port } = await startRawServer((socket) => socket.write(OK_RESPONSE))
    const resolve = vi.fn(async () => ['127.0.0.1'])
    const { sendRequest } = createSender({ resolve })
    for (const host of ['web.test.', 'web.test'])
      expect(await sendRequest(`http://${host}:${port}/`)).toMatchObject(SUCCESS)
    expect(resolve.mock.calls).toEqual([
      ['web.test', true],
      ['web.test', false],
    ])
  })

  test.each([
    ['ENOTFOUND', 'dns_not_found', 'was not found'],
    ['ETIMEOUT', 'dns_lookup_failed', 'failed (ETIMEOUT)'],
  ])('%s is %s', async (code, reason, detail) => {
    const { sendRequest } = createSender({ resolve: createFailingResolver(code) })
    expect(await sendRequest('https://web.test/')).toMatchObject(matchFailure('dns', reason, detail))
  })

  test.each(['EMFILE', 'ENFILE'])('%s is a local_error, also in a token request', async (code) => {
    const { sendRequest } = createSender({ resolve: createFailingResolver(code) })
    const oauth2 = { token_url: 'https://login.test/', client_id: 'a', client_secret: 'b' }
    for (const credentials of [{}, { oauth2 }])
      expect(await sendRequest(createEndpointFixture('https://web.test/', credentials))).toMatchObject({
        ...matchFailure('connection', 'file_descriptor_limit', 'file descriptors'),
        resultClass: 'local_error',
      })
  })
})

describe('through a proxy', () => {
  /** Tunnels only to `port` on 127.0.0.1, and responds to any other target with 502. */
  async function startProxy(port: number, status = 200) {
    const connectRequests: http.IncomingMessage[] = []
    const server = http.createServer().on('connect', (request, client: Socket) => {
      connectRequests.push(request)
      if (request.url !== `127.0.0.1:${port}`) return void client.end('HTTP/1.1 502 No\r\n\r\n')
      client.write(`HTTP/1.1 ${status} OK\r\n\r\n`)
      client.pipe(connect(port, '127.0.0.1').on('error', () => {})).pipe(client)
    })
    return { ...(await startListening(server)), connectRequests }
  }

  test('the tunnel goes to a checked address, with the credentials of the proxy', async () => {
    const { port } = await startRawServer((socket) => socket.write(OK_RESPONSE))
    const { url, connectRequests } = await startProxy(port)
    const resolve = async () => ['127.0.0.2', '127.0.0.3', '127.0.0.1']
    const { sendRequest } = createSender({
      resolve,
      allowNetwork: ['127.0.0.1', '127.0.0.3'],
      proxy: url.replace('//', '//me:p%40ss@'),
    })
    for (let index = 0; index < 2; index++)
      expect(await sendRequest(`http://web.test:${port}/`)).toMatchObject(SUCCESS)
    expect(connectRequests.map((request) => request.url)).toEqual([`127.0.0.3:${port}`, `127.0.0.1:${port}`])
    expect(connectRequests[0].headers['proxy-authorization']).toBe(`Basic ${btoa('me:p@ss')}`)
  })

  test('any 2xx opens the tunnel', async () => {
    const { url, port } = await startRawServer((socket) => socket.write(OK_RESPONSE))
    expect(await createSender({ proxy: (await startProxy(port, 204)).url }).sendRequest(url)).toMatchObject(
      SUCCESS,
    )
  })

  test('a new connection that closes without a response is not treated as reused', async () => {
    const { url, port, sockets } = await startRawServer((socket, requestCount) =>
      requestCount < 5 ? socket.end() : socket.write(OK_RESPONSE),
    )
    expect(await createSender({ proxy: (await startProxy(port)).url }).sendRequest(url)).toMatchObject(
      CONNECTION_CLOSED,
    )
    expect(sockets).toHaveLength(1)
  })

  test('each failure of the proxy has its own reason', async () => {
    const { url, port } = await startRawServer(() => {})
    expect(
      await createSender({ proxy: `http://127.0.0.1:${await findFreePort()}` }).sendRequest(url),
    ).toMatchObject(matchFailure('connection', 'proxy_unreachable', 'proxy could not be reached'))
    expect(await createSender({ proxy: (await startProxy(0)).url }).sendRequest(url)).toMatchObject(
      matchFailure('connection', 'proxy_connect_failed', 'status 502'),
    )
    expect(await createSender({ proxy: (await startProxy(port, 407)).url }).sendRequest(url)).toMatchObject(
      matchFailure('connection', 'proxy_auth_failed', 'status 407'),
    )
  })
})

describe('OAuth2', () => {
  async function startOAuth2Receiver(
    getTokenResponse: (requestCount: number) => [number, object],
    isAuthorized = (_?: string) => true,
  ) {
    const grants: (string | undefined)[] = []
    const { url } = await startListening(
      http.createServer((request, response) => {
        const { authorization } = request.resume().headers
        const [status, body] =
          request.url === '/token'
            ? getTokenResponse(grants.push(authorization))
            : [isAuthorized(authorization) ? 200 : 401, {}]
        response.writeHead(status).end(JSON.stringify(body))
      }),
    )
    const oauth2 = { token_url: `${url}token`, client_id: 'a b', client_secret: 'sé:cret' }
    const sender = createSender()
    return {
      sendRequest: () => sender.sendRequest(createEndpointFixture(url, { oauth2 })),
      advanceTime: sender.advanceTime,
      grants,
    }
  }

  test('many attempts share one token, and one renewal when it is rejected', async () => {
    let validAuthorization = 'Bearer t1'
    const { sendRequest, grants } = await startOAuth2Receiver(
      (requestCount) => [200, { access_token: `t${requestCount}` }],
      (authorization) => authorization === validAuthorization,
    )
    for (const token of ['t1', 't2']) {
      validAuthorization = `Bearer ${token}`
      expect(await Promise.all([sendRequest(), sendRequest(), sendRequest()])).toMatchObject([
        SUCCESS,
        SUCCESS,
        SUCCESS,
      ])
    }
    expect(grants).toEqual(Array(2).fill(`Basic ${btoa('a+b:s%C3%A9%3Acret')}`))
    validAuthorization = 'none'
    expect(await sendRequest()).toMatchObject(matchStatusFailure(401, 'rejected'))
    expect(grants).toHaveLength(3)
  })

  test('a receiver that always responds with 401 causes one renewal a minute', async () => {
    let receivedCount = 0
    const { sendRequest, advanceTime, grants } = await startOAuth2Receiver(
      (requestCount) => [200, { access_token: `t${requestCount}` }],
      () => ++receivedCount < 0,
    )
    for (let index = 0; index < 10; index++)
      expect(await sendRequest()).toMatchObject(matchStatusFailure(401, 'rejected'))
    // Only the attempt that renewed the token was sent twice.
    expect([grants.length, receivedCount]).toEqual([2, 11])
    advanceTime(60_000)
    await Promise.all(
      Array.from({ length: 5 }, async () => {
        for (let index = 0; index < 5; index++) await sendRequest()
      }),
    )
    expect(grants).toHaveLength(3)
  })

  test('the token request has a User-Agent', async () => {
    const userAgents: unknown[] = []
    const { url } = await startListening(
      http.createServer((request, response) => {
        userAgents.push(request.resume().headers['user-agent'])
        response.end('{"access_token":"t"}')
      }),
    )
    const oauth2 = { token_url: url, client_id: 'a', client_secret: 'b' }
    await createSender().sendRequest(createEndpointFixture(url, { oauth2 }))
    expect(userAgents[0]).toBe(`Lacre-Webhooks/${VERSION}`)
  })

  test.each([
    [401, 'basic', true],
    [401, undefined, true],
    [401, 'post', false],
    [500, 'basic', false],
  ] as const)(
    'status %i of the token server with auth_method %s names auth_method: %s',
    async (status, auth_method, hasHint) => {
      const { url } = await startRawServer((socket) => socket.end(`HTTP/1.1 ${status} No\r\n\r\n`))
      const oauth2 = { token_url: url, client_id: 'a', client_secret: 'b+c', auth_method }
      const result = await createSender().sendRequest(createEndpointFixture(url, { oauth2 }))
      expect(result.error_reason).toBe('token_request_rejected')
      expect(result.error_detail.includes('auth_method')).toBe(hasHint)
    },
  )

  test('a connection failure of the token request is token_request_failed', async () => {
    const { url, sockets } = await startRawServer((socket) => socket.write(OK_RESPONSE))
    const tokenServer = await startRawServer((socket) => socket.end())
    const oauth2 = { token_url: tokenServer.url, client_id: 'a', client_secret: 'b' }
    expect(await createSender().sendRequest(createEndpointFixture(url, { oauth2 }))).toMatchObject(
      matchFailure('auth', 'token_request_failed', 'No OAuth2 token. The server closed the connection'),
    )
    expect(sockets).toEqual([])
  })

  test('a failed token request is not cached, and its detail omits error_description', async () => {
    const tokenResponses: [number, object][] = [
      [400, { error: 'invalid_client', error_description: 'sé:cret' }],
      [200, { access_token: 'a\r\nb' }],
      [200, { access_token: 't' }],
    ]
    const { sendRequest } = await startOAuth2Receiver((requestCount) => tokenResponses[requestCount - 1])
    expect(await sendRequest()).toMatchObject({
      ...matchFailure('auth', 'token_request_rejected', ''),
      error_detail:
        'No OAuth2 token. The token server responded with status 400 (invalid_client). If client_id and client_secret are correct, set oauth2.auth_method to "post".',
    })
    expect(await sendRequest()).toMatchObject(
      matchFailure('auth', 'token_response_invalid', 'no usable access_token'),
    )
    expect(await sendRequest()).toMatchObject(SUCCESS)
  })
})
