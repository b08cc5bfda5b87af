import { describe, expect, test } from 'vitest'
import { parseRawResponse } from '../../../src/transports/http/raw-response.ts'
import {
  createSender,
  matchFailure,
  matchStatusFailure,
  OK_RESPONSE,
  SUCCESS,
  startRawServer,
} from '../fixtures.ts'

async function sendWithResponse(response: string, path = '') {
  const { url } = await startRawServer((socket) => socket.end(response, 'latin1'))
  return { url, result: await createSender().sendRequest(url + path) }
}

describe('a readable status line decides the result', () => {
  test.each([
    ['LF line endings', 'HTTP/1.1 200 OK\nContent-Length: 0\n\n', { ...SUCCESS, response_body: '' }],
    [
      'Content-Length twice',
      'HTTP/1.1 200 OK\r\nContent-Length: 2\r\nContent-Length: 2\r\n\r\nok',
      { ...SUCCESS, response_body: 'ok' },
    ],
    ['an invalid Content-Length', 'HTTP/1.1 200 OK\r\nContent-Length: two\r\n\r\nok', SUCCESS],
    [
      'a length and chunks',
      'HTTP/1.1 200 OK\r\nContent-Length: 5\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n',
      SUCCESS,
    ],
    ['a header without a colon', 'HTTP/1.1 200 OK\r\nPHP Warning\r\n\r\n', SUCCESS],
    ['a control character in a header', 'HTTP/1.1 200 OK\r\nA: \x01\r\n\r\n', SUCCESS],
    ['an interim response first', 'HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200\nA: b\n\n', SUCCESS],
    [
      'a malformed 429',
      'HTTP/1.1 429 No\nretry-after: 7\n\nslow down',
      { ...matchStatusFailure(429, 'throttled'), retryAfterMs: 7000, response_body: 'slow down' },
    ],
    ['a malformed 410', 'HTTP/1.1 410 Gone\r\nA b: c\r\n\r\n', matchStatusFailure(410, 'gone')],
    ['a large body', `HTTP/1.1 200 OK\n\n${'x'.repeat(5000)}`, { response_body: 'x'.repeat(4096) }],
  ])('with %s, and the connection is not reused', async (_, response, expected) => {
    const { url, sockets } = await startRawServer((socket) => socket.write(response, 'latin1'))
    const { sendRequest } = createSender()
    for (let index = 0; index < 2; index++) expect(await sendRequest(url)).toMatchObject(expected)
    expect(sockets).toHaveLength(2)
  })

  test('if the connection closes within the headers', async () => {
    expect((await sendWithResponse('HTTP/1.1 200 OK\r\nContent-Le')).result).toMatchObject(SUCCESS)
  })

  test('if the timeout elapses within the headers', async () => {
    const sender = createSender()
    const { url } = await startRawServer((socket) =>
      // The sender reads the bytes in the poll phase between the two callbacks.
      socket.write('HTTP/1.1 200 OK\r\n', () => setImmediate(() => setImmediate(sender.fireTimers))),
    )
    expect(await sender.sendRequest(url)).toMatchObject(SUCCESS)
  })

  test('only for its own request', async () => {
    const { url } = await startRawServer((socket, requestCount) =>
      socket.write(requestCount === 1 ? OK_RESPONSE : 'not HTTP\r\n'),
    )
    const { sendRequest } = createSender()
    expect([await sendRequest(url), await sendRequest(url)]).toMatchObject([
      SUCCESS,
      matchFailure('connection', 'invalid_http_response', 'not valid HTTP'),
    ])
  })

  test.each([
    'HTTP/1.1 200',
    'HTTP/1.1 2000 OK\r\n',
    'HTTP/1.1 099 OK\r\n',
    'text HTTP/1.1 200 OK\r\n',
    'HTTP/1.1 103 Early Hints\r\nHTTP/1.1 200 OK\r\n',
    'HTTP/1.1 101 Go\r\n\r\nHTTP/1.1 200 OK\r\n',
  ])('%j has no final status line', (text) => {
    expect(parseRawResponse(Buffer.from(text), 100)).toBeNull()
  })
})

test.each([
  ['charset=ISO-8859-1', Buffer.from('ação', 'latin1'), 'ação'],
  ['Charset="windows-1251"', Buffer.from([0xe4, 0xe0]), 'да'],
  ['charset=utf-16', Buffer.from('\ufeffok\0', 'utf16le'), 'ok\ufffd'],
  ['charset=ISO-8859-1', Buffer.from('ação'), 'ação'],
  ['charset=unknown', Buffer.from([0x61, 0xe7]), 'a\ufffd'],
])('a body with %s is decoded (%#)', async (parameter, body, expectedText) => {
  const { result } = await sendWithResponse(
    `HTTP/1.1 400 Bad\r\nContent-Type: text/plain; ${parameter}\r\n\r\n${body.toString('latin1')}`,
  )
  expect(result.response_body).toBe(expectedText)
})

test.each([
  ['https://web.test/hooks/', 'https://web.test/hooks/'],
  ['https://user:secret@web.test/a;jsessionid=secret?token=secret#secret', 'https://web.test/a'],
  ['new/?token=secret', '{url}hooks/new/'],
  [`https://web.test/${'a'.repeat(5000)}`, `${'https://web.test/'.padEnd(300, 'a')}…`],
  ['mailto:secret@web.test', undefined],
  ['https://user:secret#@web.test/', undefined],
  ['', undefined],
])(
  'the Location of a redirect is in error_detail, without secrets (%#)',
  async (location, expectedLocation) => {
    const { url, result } = await sendWithResponse(
      `HTTP/1.1 308 Moved\r\nLocation: ${location}\r\n\r\n`,
      'hooks/old?key=secret',
    )
    expect(result).toMatchObject(matchStatusFailure(308, 'rejected', 'redirect'))
    expect(result.error_detail.split(' Location: ')[1]).toBe(expectedLocation?.replace('{url}', url))
  },
)
