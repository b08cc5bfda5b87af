import { Resolver as DnsClient } from 'node:dns/promises'
import { readFile } from 'node:fs/promises'
import { isIP } from 'node:net'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { LRUCache } from 'lru-cache'
import { getErrorCode } from '../../lib/errors.ts'
import { isFileDescriptorLimit } from './network-error.ts'

/**
 * Resolves `host` to its IP addresses. If it has none, rejects or returns an empty array. `host` has no trailing
 * dot; with `isAbsoluteName`, search domains do not apply.
 */
export type Resolver = (host: string, isAbsoluteName?: boolean) => Promise<string[]>

interface ResolverSources {
  hostsFile: string
  resolvConf: string
  /** Overrides the system's name servers. */
  servers?: string[]
}

const SYSTEM_SOURCES: ResolverSources = {
  hostsFile:
    process.platform === 'win32'
      ? join(process.env.SystemRoot ?? '', 'System32/drivers/etc/hosts')
      : '/etc/hosts',
  resolvConf: '/etc/resolv.conf',
}

const CACHE_TTL_MS = 5000
// How long to wait for one address family after the other has resolved. The wait for IPv4 is longer, because
// many hosts have no IPv6 connectivity.
const IPV4_WAIT_TIMEOUT_MS = 2500
const IPV6_WAIT_TIMEOUT_MS = 50
const NOT_FOUND_CODES = ['ENOTFOUND', 'ENODATA']

async function readTokenizedLines(path: string): Promise<string[][]> {
  const text = await readFile(path, 'utf8').catch((error) =>
    isFileDescriptorLimit(error) ? Promise.reject(error) : '',
  )
  return text.split('\n').map((line) =>
    line
      .replace(/[#;].*/s, '')
      .trim()
      .toLowerCase()
      .split(/\s+/),
  )
}

/** The names to query for `host`, in order, by the `search`, `domain` and `ndots` settings of resolv.conf. */
function listCandidateNames(host: string, resolvConfLines: string[][]): string[] {
  const domains =
    resolvConfLines.findLast(([keyword]) => keyword === 'search' || keyword === 'domain')?.slice(1) ?? []
  const ndots = Number(
    resolvConfLines
      .flat()
      .findLast((token) => token.startsWith('ndots:'))
      ?.slice('ndots:'.length) ?? 1,
  )
  const qualifiedNames = domains.filter((domain) => domain !== '.').map((domain) => `${host}.${domain}`)
  return host.split('.').length > ndots ? [host, ...qualifiedNames] : [...qualifiedNames, host]
}

async function queryBothFamilies(dnsClient: DnsClient, name: string): Promise<string[]> {
  const addressesByFamily: string[][] = [[], []]
  const queries = [dnsClient.resolve4(name), dnsClient.resolve6(name)].map(async (query, familyIndex) => {
    addressesByFamily[familyIndex] = await query
  })
  await Promise.any(queries).catch(({ errors }: AggregateError) => {
    const lookupError = errors.find((error) => !NOT_FOUND_CODES.includes(getErrorCode(error)))
    if (lookupError) throw lookupError
  })
  const timeoutMs = addressesByFamily[0]?.length ? IPV6_WAIT_TIMEOUT_MS : IPV4_WAIT_TIMEOUT_MS
  await Promise.race([Promise.allSettled(queries), delay(timeoutMs, undefined, { ref: false })])
  return addressesByFamily.flat()
}

/**
 * Resolves like the system resolver, with the hosts file and search domains, but through c-ares. `dns.lookup`
 * uses a small thread pool, so a few slow lookups would block all others.
 */
export function createSystemResolver(sources: ResolverSources = SYSTEM_SOURCES): Resolver {
  const dnsClient = new DnsClient({ timeout: 2000, tries: 2 })
  if (sources.servers) dnsClient.setServers(sources.servers)
  const fileCache = new LRUCache<string, string[][]>({
    max: 2,
    ttl: CACHE_TTL_MS,
    fetchMethod: readTokenizedLines,
  })

  async function lookUpHost(cacheKey: string): Promise<string[]> {
    const isAbsoluteName = cacheKey.endsWith('.')
    const host = isAbsoluteName ? cacheKey.slice(0, -1) : cacheKey
    const hostsLines = await fileCache.forceFetch(sources.hostsFile)
    const staticAddresses = hostsLines.flatMap(([address = '', ...names]) =>
      names.includes(host) && isIP(address) ? [address] : [],
    )
    if (staticAddresses.length > 0) return staticAddresses
    let lookupError: unknown
    const candidateNames = isAbsoluteName
      ? [host]
      : listCandidateNames(host, await fileCache.forceFetch(sources.resolvConf))
    for (const name of candidateNames) {
      const addresses = await queryBothFamilies(dnsClient, name).catch((error) => {
        // A failed query continues with the next candidate, except on a timeout, which each candidate would
        // repeat.
        if (getErrorCode(error) === 'ETIMEOUT') throw error
        lookupError ??= error
        return []
      })
      if (addresses.length > 0) return addresses
    }
    // c-ares reports file descriptor exhaustion as a name server error. Reading a file throws EMFILE in that
    // case.
    if (lookupError) await readTokenizedLines(sources.resolvConf)
    // Throws, so that the failure is not cached.
    throw lookupError ?? Object.assign(new Error(`${host} was not found`), { code: 'ENOTFOUND' })
  }

  const addressCache = new LRUCache<string, string[]>({
    max: 10_000,
    ttl: CACHE_TTL_MS,
    fetchMethod: lookUpHost,
    ignoreFetchAbort: true,
  })
  return (host, isAbsoluteName) => addressCache.forceFetch(isAbsoluteName ? `${host}.` : host)
}
