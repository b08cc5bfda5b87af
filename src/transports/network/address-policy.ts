import { isIP } from 'node:net'
import ipaddr from 'ipaddr.js'
import { type AddressRange, extractIpv4, isGloballyReachable, isInRanges } from './global-address.ts'

/** The host, port and scheme of a URL. */
export interface Origin {
  /** In lower case, without brackets or a trailing dot. */
  host: string
  /** The URL's host has a trailing dot, so DNS search domains do not apply. */
  isAbsoluteName: boolean
  port: number
  isHttps: boolean
}

export type AddressRejection = 'address_not_public' | 'host_not_public' | 'https_required'

export type AllowlistEntry = { range: AddressRange; port?: number } | { host: string; port?: number }

export function parseOrigin(url: URL): Origin {
  const isHttps = url.protocol === 'https:'
  return {
    host: url.hostname.replace(/^\[|\]$|\.$/g, ''),
    isAbsoluteName: url.hostname.endsWith('.'),
    port: Number(url.port || (isHttps ? 443 : 80)),
    isHttps,
  }
}

function toSingleAddressRange(address: string): AddressRange {
  return ipaddr.parseCIDR(`${address}/${isIP(address) === 4 ? 32 : 128}`)
}

/** Parses an entry of --allow-network: a CIDR range, or an address or host name with an optional port. */
export function parseAllowlistEntry(entry: string): AllowlistEntry | null {
  const [address = '', prefixLength] = entry.split('/')
  if (prefixLength !== undefined)
    return isIP(address) && ipaddr.isValidCIDR(entry) ? { range: ipaddr.parseCIDR(entry) } : null
  if (isIP(entry)) return { range: toSingleAddressRange(entry) }

  const [, name, portText] = /^(\[[\da-f:.]+\]|[\p{L}\p{N}_.-]+)(?::(\d+))?$/iu.exec(entry) ?? []
  if (!name || !URL.canParse(`http://${entry}`)) return null
  const { host } = parseOrigin(new URL(`http://${entry}`))
  const port = portText === undefined ? {} : { port: Number(portText) }
  return isIP(host) ? { range: toSingleAddressRange(host), ...port } : { host, ...port }
}

/** Decides which addresses are allowed. It performs no I/O. */
export class AddressPolicy {
  readonly #allowlist: readonly AllowlistEntry[]
  readonly #allowHttp: boolean

  constructor(allowlist: readonly AllowlistEntry[], allowHttp: boolean) {
    this.#allowlist = allowlist
    this.#allowHttp = allowHttp
  }

  /**
   * The reason to reject `origin` at `addressText`, or null. Without an address, checks only the host and
   * scheme.
   */
  getRejection(origin: Origin, addressText?: string): AddressRejection | null {
    const address = addressText === undefined ? undefined : ipaddr.parse(addressText)
    const isAllowlisted = this.#allowlist.some((entry) => {
      if ((entry.port ?? origin.port) !== origin.port) return false
      if ('host' in entry) return entry.host === origin.host
      return (
        address !== undefined &&
        [address, extractIpv4(address)].some((candidate) => isInRanges(candidate, [entry.range]))
      )
    })
    if (isAllowlisted) return null

    if (address && !isGloballyReachable(address))
      return isIP(origin.host) ? 'address_not_public' : 'host_not_public'
    return origin.isHttps || this.#allowHttp ? null : 'https_required'
  }
}
