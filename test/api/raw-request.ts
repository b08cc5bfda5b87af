import { once } from 'node:events'
import { connect } from 'node:net'
import { onTestFinished } from 'vitest'
import { ADMIN_KEY } from '../support/api.ts'

/** Builds a request line and headers, for requests that `fetch` cannot send. */
export function buildRequestHead(requestLine, headers = {}) {
  const allHeaders = {
    Host: 'lacre',
    Authorization: `Bearer ${ADMIN_KEY}`,
    'Content-Type': 'application/json',
    ...headers,
  }
  const headerLines = Object.entries(allHeaders).map(([name, value]) => `${name}: ${value}\r\n`)
  return `${requestLine} HTTP/1.1\r\n${headerLines.join('')}\r\n`
}

/** Opens a connection to a server, and sends `initialBytes`. */
export async function openRawRequest({ url }, initialBytes: string | Buffer = '') {
  const socket = connect({ host: '127.0.0.1', port: Number(new URL(url).port), noDelay: true })
  onTestFinished(() => void socket.destroy())
  const closed = new Promise((resolve) => socket.on('error', () => {}).on('close', resolve))
  const response = new Promise((resolve) => {
    let text = ''
    socket.setEncoding('utf8').on('data', (chunk) => {
      text += chunk
      const [, status, body] = /HTTP\/1\.1 ([2-5]\d\d) .*?\r\n\r\n(\{.*\})$/s.exec(text) ?? []
      if (body) resolve({ status: Number(status), body: JSON.parse(body) })
    })
    closed.then(() => resolve({ status: null, text }))
  })
  await once(socket, 'connect')
  const send = (bytes) => new Promise((resolve) => socket.write(bytes, resolve))
  await send(initialBytes)
  return { socket, send, response, closed }
}
