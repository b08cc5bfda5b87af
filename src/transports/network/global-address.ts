import ipaddr from 'ipaddr.js'

export type Address = ipaddr.IPv4 | ipaddr.IPv6
export type AddressRange = [Address, number]

function parseRanges(cidrList: string): AddressRange[] {
  return cidrList
    .trim()
    .split(/\s+/)
    .map((cidr) => ipaddr.parseCIDR(cidr))
}

// Multicast, and the ranges that the IANA special-purpose address registries mark as not "globally
// reachable".
const NON_GLOBAL_RANGES = parseRanges(`
  0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24
  192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/4 240.0.0.0/4
  2001::/23 2001:db8::/32 3fff::/20`)
const GLOBAL_EXCEPTION_RANGES = parseRanges(`
  192.0.0.9/32 192.0.0.10/32
  2001:1::1/128 2001:1::2/128 2001:1::3/128 2001:3::/32 2001:4:112::/48 2001:20::/28 2001:30::/28`)
// Azure's host agent has a public address, but each virtual machine reaches its own host there.
const CLOUD_HOST_RANGES = parseRanges('168.63.129.16/32')
const UNICAST_RANGES = parseRanges('0.0.0.0/0 2000::/3')
const IPV4_SUFFIX_RANGES = parseRanges('::ffff:0:0/96 64:ff9b::/96 ::/96')
const SIX_TO_FOUR_RANGES = parseRanges('2002::/16')

export function isInRanges(address: Address, ranges: readonly AddressRange[]): boolean {
  return ranges.some((range) => range[0].kind() === address.kind() && address.match(range))
}

/** The IPv4 address embedded in an IPv6 `address`; otherwise `address` itself. */
export function extractIpv4(address: Address): Address {
  if (isInRanges(address, IPV4_SUFFIX_RANGES)) return ipaddr.fromByteArray(address.toByteArray().slice(12))
  if (isInRanges(address, SIX_TO_FOUR_RANGES)) return ipaddr.fromByteArray(address.toByteArray().slice(2, 6))
  return address
}

export function isGloballyReachable(address: Address): boolean {
  const effectiveAddress = extractIpv4(address)
  return (
    isInRanges(effectiveAddress, UNICAST_RANGES) &&
    !isInRanges(effectiveAddress, CLOUD_HOST_RANGES) &&
    (!isInRanges(effectiveAddress, NON_GLOBAL_RANGES) ||
      isInRanges(effectiveAddress, GLOBAL_EXCEPTION_RANGES))
  )
}
