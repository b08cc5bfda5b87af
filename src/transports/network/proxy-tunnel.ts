import { once } from 'node:events'
import http from 'node:http'
import https from 'node:https'
import { isIPv6, type Socket } from 'node:net'
import { urlToHttpOptions } from 'node:url'
import { getErrorCode } from '../../lib/errors.ts'
import { encodeBasicCredentials } from '../../lib/url-credentials.ts'
import { createFileDescriptorError, isFileDescriptorLimit, NetworkError } from './network-error.ts'

/**
 * Sends CONNECT with an IP address, never a host name, so that the proxy cannot resolve to an unchecked
 * address.
 */
export async function openTunnel(
  proxy: URL,
  address: string,
  port: number,
  signal: AbortSignal,
): Promise<Socket> {
  const target = `${isIPv6(address) ? `[${address}]` : address}:${port}`
  const credentials = encodeBasicCredentials(proxy)
  const { hostname, port: proxyPort } = urlToHttpOptions(new URL(proxy.origin))
  const request = (proxy.protocol === 'https:' ? https : http).request({
    method: 'CONNECT',
    hostname,
    port: proxyPort,
    // Without `servername`, the proxy's certificate would be verified against the Host header.
    servername: /[a-z]$/i.test(hostname ?? '') && !isIPv6(hostname ?? '') ? (hostname ?? '') : '',
    path: target,
    headers: { host: target, ...(credentials && { 'proxy-authorization': `Basic ${credentials}` }) },
    agent: false,
    signal,
  })
  const [response, socket] = (await once(request.end(), 'connect').catch((error) => {
    if (isFileDescriptorLimit(error)) throw createFileDescriptorError()
    throw new NetworkError(
      'proxy_unreachable',
      `The sender's proxy could not be reached (${getErrorCode(error)}).`,
    )
  })) as [http.IncomingMessage, Socket]
  if (String(response.statusCode).startsWith('2')) return socket.setNoDelay(true)
  socket.destroy()
  // RFC 9110 specifies 407, but tinyproxy responds to a wrong password with 401.
  const isAuthFailure = response.statusCode === 407 || response.statusCode === 401
  const cause = isAuthFailure ? 'rejected the user name or password' : 'could not connect to the host'
  throw new NetworkError(
    isAuthFailure ? 'proxy_auth_failed' : 'proxy_connect_failed',
    `The sender's proxy ${cause} (status ${response.statusCode}).`,
  )
}
