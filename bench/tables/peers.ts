import { existsSync } from 'node:fs'
import { registerCleanup } from '../harness/cleanup.ts'
import { compareThroughput } from '../harness/compare.ts'
import { type Options, parseNamedValues } from '../options.ts'
import type { Table } from '../report/table.ts'
import type { PeerModule, Sender } from '../sender.ts'
import { startLacre } from '../senders/lacre.ts'

/** Peers deliver slowly enough that a full window would take minutes to drain. */
const MAX_IN_FLIGHT_DELIVERIES = 2000

async function attachPeer(name: string, url: string, pids: string | undefined): Promise<Sender> {
  const filePath = new URL(`../peers/${name}.ts`, import.meta.url)
  if (!existsSync(filePath)) throw new Error(`There is no adapter bench/peers/${name}.ts.`)
  if (!/^http:\/\/(127(\.\d+){3}|localhost)(:\d+)?\/?$/.test(url)) {
    throw new Error(`${name} must be at a plain HTTP origin on loopback, where the receiver is, not ${url}.`)
  }
  const peer: PeerModule = await import(filePath.href)
  const sender = await peer.attachPeer(new URL(url).origin, pids?.split(',').map(Number) ?? [])
  registerCleanup(() => sender.stop())
  return sender
}

export async function runBenchmark(options: Options): Promise<Table[]> {
  if (options.peer.length === 0)
    throw new Error('The peers table needs a running peer, as in --peer svix=http://127.0.0.1:8071.')
  const pids = parseNamedValues('--pids', options.pids)
  const peers: Record<string, Sender> = {}
  for (const [name, url] of parseNamedValues('--peer', options.peer))
    peers[name] = await attachPeer(name, url, pids.get(name))
  const senders = {
    'Lacre on SQLite': await startLacre(),
    'Lacre on PostgreSQL': await startLacre({ engine: 'PostgreSQL' }),
    ...peers,
  }
  const window = Math.min(options.window, MAX_IN_FLIGHT_DELIVERIES)
  return compareThroughput('Beside webhook servers', senders, { ...options, window })
}
