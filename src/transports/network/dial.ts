import { once } from 'node:events'
import { connect, isIP, type Socket } from 'node:net'
import { connect as connectTls, type SecureContext } from 'node:tls'
import type { Clock } from '../../lib/clock.ts'
import type { AddressGuard } from './address-guard.ts'
import type { Origin } from './address-policy.ts'
import { toTlsError } from './network-error.ts'
import { openTunnel } from './proxy-tunnel.ts'
import { type ConnectToAddress, raceAddresses } from './race-addresses.ts'

/** An origin and the TLS settings used for it. Connections are never shared between targets. */
export interface ConnectionTarget extends Origin {
  origin: URL
  /** Equal for targets that may share connections. */
  key: string
  getSecureContext(): SecureContext
}

/** Holds a target's last TLS session, so that the next connection can resume it. */
export interface TlsSessionCache {
  session?: Buffer | undefined
}

export type Dial = (
  target: ConnectionTarget,
  sessionCache: TlsSessionCache,
  signal: AbortSignal,
) => Promise<Socket>

async function connectDirectly(address: string, port: number, signal: AbortSignal): Promise<Socket> {
  const socket = connect({ host: address, port, noDelay: true, signal })
  await once(socket, 'connect')
  return socket
}

async function upgradeToTls(
  tcpSocket: Socket,
  target: ConnectionTarget,
  sessionCache: TlsSessionCache,
  signal: AbortSignal,
): Promise<Socket> {
  const { host } = target
  try {
    const socket = connectTls({
      socket: tcpSocket.on('error', () => {}),
      host,
      ...(isIP(host) ? {} : { servername: host }),
      secureContext: target.getSecureContext(),
      session: sessionCache.session,
      ALPNProtocols: ['http/1.1'],
      rejectUnauthorized: true,
    })
    // A TLS alert after the handshake leaves the socket open, and undici would report only the later close.
    socket.on('error', (error) => socket.destroy(error))
    socket.on('session', (session) => {
      // Resumption skips host name verification, so only the session of a verified connection is cached.
      if (socket.authorized) sessionCache.session = session
    })
    await once(socket, 'secureConnect', { signal })
    return socket
  } catch (error) {
    tcpSocket.destroy()
    sessionCache.session = undefined
    throw toTlsError(error)
  }
}

export function createDial(guard: AddressGuard, proxy: URL | null, clock: Clock): Dial {
  return async (target, sessionCache, signal) => {
    const addresses = await guard.resolveAllowedAddresses(target)
    const connectToAddress: ConnectToAddress = (address, addressSignal) =>
      proxy
        ? openTunnel(proxy, address, target.port, addressSignal)
        : connectDirectly(address, target.port, addressSignal)
    const socket = await raceAddresses(addresses, connectToAddress, clock, signal)
    return target.isHttps ? upgradeToTls(socket, target, sessionCache, signal) : socket
  }
}
