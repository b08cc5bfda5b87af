import { BlockList } from 'node:net'
import fc from 'fast-check'
import ipaddr from 'ipaddr.js'
import { describe, expect, test } from 'vitest'
import { Problem } from '../../../src/domain/problem.ts'
import { systemClock } from '../../../src/lib/clock.ts'
import { AddressGuard } from '../../../src/transports/network/address-guard.ts'
import { parseAllowlistEntry, parseOrigin } from '../../../src/transports/network/address-policy.ts'
import { assertProperty } from '../../support/property.ts'
import { createPolicy } from '../fixtures.ts'

// These tests open no socket and send no DNS query.

/** The IANA special-purpose registries and multicast, with "globally reachable". The last match decides. */
const REGISTRY = Object.entries({
  '0.0.0.0/0': true,
  '0.0.0.0/8': false,
  '10.0.0.0/8': false,
  '100.64.0.0/10': false,
  '127.0.0.0/8': false,
  // Azure's host agent, which is not in a registry.
  '168.63.129.16/32': false,
  '169.254.0.0/16': false,
  '172.16.0.0/12': false,
  '192.0.0.0/24': false,
  '192.0.0.9/32': true,
  '192.0.0.10/32': true,
  '192.0.2.0/24': false,
  '192.31.196.0/24': true,
  '192.52.193.0/24': true,
  '192.88.99.0/24': false,
  '192.168.0.0/16': false,
  '192.175.48.0/24': true,
  '198.18.0.0/15': false,
  '198.51.100.0/24': false,
  '203.0.113.0/24': false,
  '224.0.0.0/4': false,
  '240.0.0.0/4': false,
  '::/0': false,
  '2000::/3': true,
  '::1/128': false,
  '64:ff9b:1::/48': false,
  '100::/64': false,
  '100:0:0:1::/64': false,
  '2001::/23': false,
  '2001:1::1/128': true,
  '2001:1::2/128': true,
  '2001:1::3/128': true,
  '2001:2::/48': false,
  '2001:3::/32': true,
  '2001:4:112::/48': true,
  '2001:10::/28': false,
  '2001:20::/28': true,
  '2001:30::/28': true,
  '2001:db8::/32': false,
  '2620:4f:8000::/48': true,
  '3fff::/20': false,
  '5f00::/16': false,
  'fc00::/7': false,
  'fe80::/10': false,
  'ff00::/8': false,
}).map(([cidr, isGlobal]) => {
  const [base, prefixLength] = ipaddr.parseCIDR(cidr)
  const blockList = new BlockList()
  blockList.addSubnet(String(base), prefixLength, base.kind())
  return {
    base,
    prefixLength,
    isGlobal,
    hasAddress: (address: string) => blockList.check(address, base.kind()),
  }
})

/** Addresses inside a registry block, at its bounds, or adjacent to them. */
function createBoundaryAddresses(kind: 'ipv4' | 'ipv6') {
  const addressBits = kind === 'ipv4' ? 32 : 128
  return fc
    .constantFrom(...REGISTRY.filter(({ base }) => base.kind() === kind))
    .chain(({ base, prefixLength }) => {
      const size = 1n << BigInt(addressBits - prefixLength)
      const start = BigInt(`0x${Buffer.from(base.toByteArray()).toString('hex')}`)
      return fc.oneof(fc.constantFrom(-1n, 0n, size - 1n, size), fc.bigInt(0n, size)).map((offset) => {
        const hex = BigInt.asUintN(addressBits, start + offset)
          .toString(16)
          .padStart(addressBits / 4, '0')
        return String(ipaddr.fromByteArray([...Buffer.from(hex, 'hex')]))
      })
    })
}

const isReachable = (address: string) =>
  !createPolicy([]).getRejection(
    { host: 'web.test', isAbsoluteName: false, port: 443, isHttps: true },
    address,
  )
const isGlobalInRegistry = (address: string, kind: string) =>
  REGISTRY.findLast(({ base, hasAddress }) => base.kind() === kind && hasAddress(address))?.isGlobal

test('an IPv4 address is classified by the registry, also when embedded in IPv6', () =>
  assertProperty(
    fc.property(createBoundaryAddresses('ipv4'), (address) => {
      const hex = Buffer.from(address.split('.').map(Number)).toString('hex').replace(/^.{4}/, '$&:')
      for (const spelling of [
        address,
        `::ffff:${address}`,
        `::FFFF:${hex}`,
        `::${hex}`,
        `64:ff9b::${address}`,
        `2002:${hex}::1`,
      ])
        expect(isReachable(spelling), spelling).toBe(isGlobalInRegistry(address, 'ipv4'))
    }),
    1500,
  ))

test("Azure's host address is rejected, and the adjacent addresses are not", () => {
  expect(
    ['168.63.129.15', '168.63.129.16', '::ffff:168.63.129.16', '168.63.129.17'].map(isReachable),
  ).toEqual([true, false, false, true])
})

test('any other IPv6 address is classified by the registry', () =>
  assertProperty(
    fc.property(
      createBoundaryAddresses('ipv6').filter((address) => !/^(::|2002:|64:ff9b::)/.test(address)),
      (address) => {
        expect(isReachable(address)).toBe(isGlobalInRegistry(address, 'ipv6'))
      },
    ),
    1500,
  ))

describe('the address guard', () => {
  const DNS_RECORDS = {
    receiver: ['10.0.0.7'],
    'public.test': ['93.184.216.34'],
    'link.test': ['fe80::1%eth0'],
    'xn--ao-siap.test': ['10.0.0.8'],
  }
  const createGuard = (allowNetwork: string[] = [], allowHttp = false) =>
    new AddressGuard(
      createPolicy(allowNetwork, allowHttp),
      async (host) => DNS_RECORDS[host] ?? [],
      systemClock,
    )

  async function getSaveProblem(url: string, allowNetwork: string[] = [], allowHttp = false) {
    const origin = parseOrigin(new URL(url))
    const reason = await createGuard(allowNetwork, allowHttp).getSaveRejection(origin)
    return reason && new Problem(reason, { host: origin.host })
  }

  test.each([
    ['127.1', 'address_not_public'],
    ['0x7f000001', 'address_not_public'],
    ['2130706433', 'address_not_public'],
    ['0177.0.0.1.', 'address_not_public'],
    ['①②⑦.0.0.1', 'address_not_public'],
    ['0', 'address_not_public'],
    ['[::]', 'address_not_public'],
    ['[::1]', 'address_not_public'],
    ['[::ffff:7f00:1]', 'address_not_public'],
    ['LOCALHOST.', 'host_not_public'],
    ['a.localhost', 'host_not_public'],
    ['link.test', 'host_not_public'],
    ['receiver', 'host_not_public'],
  ])('%s is rejected as %s', async (host, reason) => {
    const problem = await getSaveProblem(`https://${host}/`)
    expect(problem).toMatchObject({
      code: 'blocked_address',
      reason,
      message: expect.stringContaining('--allow-network'),
    })
    expect(problem?.message).not.toContain('10.0.0.7')
  })

  test.each([
    ['https://unknown.test', '', undefined],
    ['http://public.test', '', 'insecure_url'],
    ['http://public.test', 'public.test', undefined],
    ['http://receiver:3000', 'Receiver.', undefined],
    ['http://receiver:3000', 'receiver:3000', undefined],
    ['http://receiver:3001', 'receiver:3000', 'blocked_address'],
    ['http://receiver', 'receiver:80', undefined],
    ['https://receiver', 'receiver:80', 'blocked_address'],
    ['http://10.0.0.7', 'receiver', 'blocked_address'],
    ['http://receiver', '10.0.0.0/29', undefined],
    ['http://receiver', '10.0.0.0/30', 'blocked_address'],
    ['http://[::ffff:a00:7]', '10.0.0.7', undefined],
    ['http://[::1]:81', '[::1]:81', undefined],
    ['http://[fd00::1]', 'fd00::/8', undefined],
    ['http://127.0.0.1', '::/0', 'blocked_address'],
    ['http://ação.test', 'AÇÃO.test', undefined],
  ])('%s with --allow-network %j: %s', async (url, allowNetwork, code) => {
    expect((await getSaveProblem(url, allowNetwork ? [allowNetwork] : []))?.code).toBe(code)
  })

  test.each([
    ['http://public.test', 'https_required', 'Use https:// for public.test.'],
    ['https://receiver', 'address_not_public', 'receiver resolves to an address'],
    ['https://10.0.0.8', 'address_not_public', '10.0.0.8 is an address'],
    ['https://unknown.test', 'dns_not_found', 'unknown.test was not found'],
  ])('resolving %s for a connection fails with %s', async (url, reason, detail) => {
    const error = await createGuard()
      .resolveAllowedAddresses(parseOrigin(new URL(url)))
      .catch((error) => error)
    expect(error).toMatchObject({ reason, message: expect.stringContaining(detail) })
    expect(error.message).not.toContain('10.0.0.7')
  })

  test('--allow-http allows no additional address', async () => {
    expect(await getSaveProblem('http://public.test', [], true)).toBeNull()
    expect((await getSaveProblem('http://receiver', [], true))?.code).toBe('blocked_address')
  })
})

test.each([
  '',
  '10.0.0.0/33',
  '10.0.0.0/',
  '10/8',
  'web/8',
  '*.web.test',
  'http://web.test',
  'web.test:99999',
  'a@b',
  '10.0.0.256',
])('%j is an invalid entry of --allow-network', (entry) => {
  expect(parseAllowlistEntry(entry)).toBeNull()
})
