import { once } from 'node:events'
import type { AddressInfo, Server, Socket } from 'node:net'
import { createServer } from 'node:net'
import { expect, onTestFinished } from 'vitest'
import { AttemptExecutor } from '../../src/delivery/executor.ts'
import { RequestBuilder } from '../../src/delivery/request/request-builder.ts'
import { generateSigningSecret } from '../../src/delivery/request/signing-keys.ts'
import type { Endpoint, EndpointCredentials, EndpointSettings } from '../../src/domain/endpoint.ts'
import { systemClock } from '../../src/lib/clock.ts'
import { HttpTransport } from '../../src/transports/http/http-transport.ts'
import { AddressGuard } from '../../src/transports/network/address-guard.ts'
import {
  AddressPolicy,
  type AllowlistEntry,
  parseAllowlistEntry,
} from '../../src/transports/network/address-policy.ts'
import type { Resolver } from '../../src/transports/network/resolver.ts'

export const SIGNER_SETTINGS = { brand: 'Lacre', legacySignature: true, version: '1.2.3' }
export const OK_RESPONSE = 'HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok'

export const SUCCESS = {
  resultClass: 'success',
  retryAfterMs: 0,
  status_code: 200,
  error: null,
  error_reason: null,
  error_detail: null,
}

/** The expected result of an attempt that received no response status. */
export function matchFailure(error: string, reason: string, detail: string) {
  return {
    resultClass: 'retryable',
    retryAfterMs: 0,
    status_code: null,
    response_body: null,
    error,
    error_reason: reason,
    error_detail: expect.stringContaining(detail),
  }
}

/** The expected result of an attempt that received a status other than 2xx. */
export function matchStatusFailure(status: number, resultClass: string, reason = 'http_status') {
  return {
    resultClass,
    status_code: status,
    error: reason,
    error_reason: reason,
    error_detail: expect.stringContaining(`responded with status ${status}.`),
  }
}

export function createEndpointFixture(
  url: string,
  credentials: Partial<EndpointCredentials> = {},
  settings: Partial<EndpointSettings> = {},
) {
  return {
    id: 'whe_1',
    settings: { url, schemes: ['timestamped'], timeout_seconds: null, ...settings },
    credentials: {
      secrets: [generateSigningSecret()],
      basic: null,
      headers: {},
      oauth2: null,
      tls: null,
      ...credentials,
    },
  } as Endpoint
}

export function createPolicy(entries: string[], allowHttp = false) {
  return new AddressPolicy(
    entries.map((entry) => parseAllowlistEntry(entry) as AllowlistEntry),
    allowHttp,
  )
}

/**
 * An executor with an HTTP transport. By default it may reach only 127.0.0.1. Timeouts elapse only on
 * `fireTimers`.
 */
export function createSender({
  resolve = (async () => ['127.0.0.1']) as Resolver,
  proxy = '',
  allowNetwork = ['127.0.0.1'],
} = {}) {
  const timers = new Map<() => void, number>()
  let clockOffsetMs = 0
  const clock = {
    ...systemClock,
    monotonic: () => systemClock.monotonic() + clockOffsetMs,
    setTimer(delayMs: number, callback: () => void) {
      timers.set(callback, delayMs)
      return () => timers.delete(callback)
    },
  }
  const settings = { ...SIGNER_SETTINGS, timeout: 10_000, proxy: proxy ? new URL(proxy) : null }
  const transport = new HttpTransport(
    settings,
    new AddressGuard(createPolicy(allowNetwork), resolve, clock),
    clock,
  )
  const requestBuilder = new RequestBuilder(SIGNER_SETTINGS, clock)
  const executor = new AttemptExecutor({ requestBuilder, transport, clock, log: console })
  onTestFinished(() => transport.close())
  return {
    sendRequest: (destination: string | Endpoint, body = '{}') =>
      executor.executeAttempt(
        typeof destination === 'string' ? createEndpointFixture(destination) : destination,
        { id: 'evt_1', attempt: 1 },
        { getBody: () => Buffer.from(body) },
      ),
    /** Fires the timers whose delay is at most `maxDelayMs`, and returns their count. */
    fireTimers(maxDelayMs = Number.POSITIVE_INFINITY) {
      const dueTimers = [...timers].filter(([, delayMs]) => delayMs <= maxDelayMs)
      for (const [callback] of dueTimers) if (timers.delete(callback)) callback()
      return dueTimers.length
    },
    /** Advances the monotonic clock without firing timers. */
    advanceTime(durationMs: number) {
      clockOffsetMs += durationMs
    },
  }
}

/** Listens on loopback until the test ends, and records each accepted socket. */
export async function startListening(server: Server, host = '127.0.0.1', requestedPort = 0) {
  const sockets: Socket[] = []
  server.on('connection', (socket) => sockets.push(socket.on('error', () => {})))
  await once(server.listen(requestedPort, host), 'listening')
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy()
    server.close()
  })
  const { port } = server.address() as AddressInfo
  return { server, port, sockets, url: `http://${host}:${port}/` }
}

/** A server that responds with raw bytes. `requestCount` starts at 1 and spans all connections. */
export function startRawServer(respond: (socket: Socket, requestCount: number) => unknown) {
  let requestCount = 0
  return startListening(
    createServer((socket) =>
      socket.on('data', (bytes) => bytes.includes('POST /') && respond(socket, ++requestCount)),
    ),
  )
}

export async function waitUntilClosed(socket: Socket) {
  if (!socket.closed) await new Promise((resolve) => socket.once('close', resolve))
}
