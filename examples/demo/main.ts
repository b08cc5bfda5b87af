// `npm run demo` runs a walkthrough and exits. With `-- --stay` it keeps running, with sample traffic.
import { randomBytes } from 'node:crypto'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createLacre } from 'lacre'
import { startReceiver } from './receiver.ts'
import { generateTraffic, HISTORY_MS } from './traffic.ts'
import { runWalkthrough } from './walkthrough.ts'

const args = process.argv.slice(2)
if (args.some((arg) => arg !== '--stay')) {
  console.error('Usage: npm run demo [-- --stay]')
  process.exit(2)
}
const shouldStay = args.length > 0
const shutdownController = new AbortController()
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => shutdownController.abort())

/** With --stay the server's clock starts `HISTORY_MS` in the past and advances in steps, to fill the charts. */
const clock = {
  lagMs: shouldStay ? HISTORY_MS : 0,
  now: (): number => Date.now() - clock.lagMs,
  monotonic: (): number => performance.now(),
  setTimer(delayMs: number, callback: () => void): () => void {
    const timer = setTimeout(callback, delayMs)
    return () => clearTimeout(timer)
  },
}

const dataDir = mkdtempSync(join(tmpdir(), 'lacre-demo-'))
const apiKey = `demo_${randomBytes(16).toString('hex')}`
const receiver = await startReceiver(clock.now)
const lacre = await createLacre({
  dataDir,
  apiKey,
  clock,
  port: 0,
  logLevel: 'error',
  allowNetwork: ['127.0.0.1'],
  // Resolves the sample hosts to the receiver, with no DNS query.
  resolver: async (host) => (host.endsWith('.example') ? ['127.0.0.1'] : []),
})

try {
  const url = await lacre.listen()
  console.log(`Lacre is on ${url}, and a receiver on ${receiver.url}.\n`)
  if (shouldStay) await generateTraffic({ url, apiKey, receiver, clock, signal: shutdownController.signal })
  else await runWalkthrough(url, apiKey, receiver)
} catch (error) {
  if (!shutdownController.signal.aborted) throw error
} finally {
  await lacre.close()
  receiver.close()
  rmSync(dataDir, { recursive: true, force: true })
}
