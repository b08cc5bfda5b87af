import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { expect, onTestFinished, test, vi } from 'vitest'
import { createSystemResolver } from '../../../src/transports/network/resolver.ts'
import { type DnsResponse, startDnsServer } from './dns-server.ts'

const neverSettles = new Promise<never>(() => {})
const createZoneHandler = (records: Record<string, DnsResponse>) => (name: string) =>
  records[name] ?? 'unknown'

async function startResolver(
  getResponse: Parameters<typeof startDnsServer>[0],
  files: { hosts?: string; resolvConf?: string } = {},
) {
  const { address, queriedNames } = await startDnsServer(getResponse)
  const directory = mkdtempSync(join(tmpdir(), 'lacre-dns-'))
  onTestFinished(() => rmSync(directory, { recursive: true }))
  for (const [name, text] of Object.entries(files)) writeFileSync(join(directory, name), text)
  const sources = {
    hostsFile: join(directory, 'hosts'),
    resolvConf: join(directory, 'resolvConf'),
    servers: [address],
  }
  return { resolve: createSystemResolver(sources), queriedNames }
}

test('returns both address families, IPv4 first, or the only one that exists', async () => {
  const { resolve } = await startResolver(async (name, family) => {
    if (name === 'both.test' && family === 4) await delay(300)
    return { 'both.test': ['::1', '127.0.0.2', '127.0.0.3'], 'six.test': ['::1'] }[name] ?? ['127.0.0.4']
  })
  // With only the faster IPv6 response, a sender without IPv6 connectivity could not connect.
  expect(await resolve('both.test')).toEqual(['127.0.0.2', '127.0.0.3', '::1'])
  expect(await resolve('six.test')).toEqual(['::1'])
  expect(await resolve('four.test')).toEqual(['127.0.0.4'])
})

test.each([
  [4, '127.0.0.2'],
  [6, '::1'],
])('a server that responds only for IPv%i is sufficient', async (respondingFamily, address) => {
  const { resolve } = await startResolver((_, family) =>
    family === respondingFamily ? [address] : neverSettles,
  )
  expect(await resolve('half.test')).toEqual([address])
})

test('the hosts file takes precedence, and may have a byte order mark, CRLF and comments', async () => {
  const hosts =
    '\ufeff127.0.0.2\tReceiver alias # was old\r\n\r\n# 127.0.0.9 receiver\r\n::1 receiver\r\nbad receiver'
  const { resolve, queriedNames } = await startResolver(() => ['127.0.0.5'], { hosts })
  expect(await resolve('receiver')).toEqual(['127.0.0.2', '::1'])
  expect(await resolve('alias')).toEqual(['127.0.0.2'])
  expect(queriedNames).toEqual([])
  expect(await resolve('old')).toEqual(['127.0.0.5'])
})

test.each([
  ['search a.test b.test', 'web', ['web.a.test', 'web.b.test', 'web']],
  ['search a.test', 'web.x', ['web.x', 'web.x.a.test']],
  ['search a.test\r\noptions timeout:1 ndots:2\r\n', 'web.x', ['web.x.a.test', 'web.x']],
  ['search a.test\ndomain b.test.\n; options ndots:0', 'web', ['web.b.test', 'web']],
  ['search .', 'web', ['web']],
])('with %j, %s is queried in the order of the search list', async (resolvConf, host, names) => {
  const { resolve, queriedNames } = await startResolver(() => 'unknown', { resolvConf })
  await expect(resolve(host)).rejects.toMatchObject({ code: 'ENOTFOUND' })
  expect(queriedNames).toEqual(names)
})

test('an absolute name is queried without search domains, and is cached separately', async () => {
  const records = createZoneHandler({ 'web.x.a.test': ['127.0.0.2'], 'web.x': ['127.0.0.3'] })
  const { resolve, queriedNames } = await startResolver(records, {
    resolvConf: 'search a.test\noptions ndots:5',
  })
  expect([await resolve('web.x'), await resolve('web.x', true)]).toEqual([['127.0.0.2'], ['127.0.0.3']])
  await expect(resolve('web', true)).rejects.toMatchObject({ code: 'ENOTFOUND' })
  expect(queriedNames).toEqual(['web.x.a.test', 'web.x', 'web'])
})

test('a failing search domain does not end the search, and is not reported as ENOTFOUND', async () => {
  const records = createZoneHandler({
    'web.x.a.test': 'failure',
    'web.x': ['127.0.0.2'],
    'none.x.a.test': 'failure',
  })
  const { resolve } = await startResolver(records, { resolvConf: 'search a.test\noptions ndots:5' })
  expect(await resolve('web.x')).toEqual(['127.0.0.2'])
  await expect(resolve('none.x')).rejects.toMatchObject({ code: 'ESERVFAIL' })
})

test('a result is shared and cached for a few seconds, and a failure is not cached', async () => {
  let now = performance.now()
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now)
  onTestFinished(() => clock.mockRestore())
  let currentResponse: DnsResponse = 'unknown'
  const { resolve } = await startResolver(() => currentResponse)
  await expect(resolve('web.test')).rejects.toMatchObject({ code: 'ENOTFOUND' })

  currentResponse = ['127.0.0.2']
  const [first, second] = await Promise.all([resolve('web.test'), resolve('web.test')])
  expect(first).toEqual(['127.0.0.2'])
  expect(second).toBe(first)
  currentResponse = ['127.0.0.3']
  expect(await resolve('web.test')).toBe(first)
  now += 6000
  await vi.waitFor(async () => expect(await resolve('web.test')).toEqual(['127.0.0.3']), 20_000)
})

test('a hundred slow lookups do not delay another', async () => {
  let sendResponse = (_: DnsResponse) => {}
  const deferredResponse = new Promise<DnsResponse>((resolve) => {
    sendResponse = resolve
  })
  const { resolve, queriedNames } = await startResolver((name) =>
    name.startsWith('slow') ? deferredResponse : ['127.0.0.2'],
  )
  let settledCount = 0
  const slowLookups = Promise.allSettled(
    Array.from({ length: 100 }, (_, index) => resolve(`slow${index}.test`).finally(() => settledCount++)),
  )
  await vi.waitFor(() => expect(new Set(queriedNames).size).toBe(100), 20_000)
  expect(await resolve('quick.test')).toEqual(['127.0.0.2'])
  expect(settledCount).toBe(0)
  sendResponse('unknown')
  await slowLookups
})
