import { onTestFinished } from 'vitest'
import { createLacre, type LacreOptions } from '../../src/index.ts'
import { ADMIN_KEY, createTestApi } from './api.ts'
import { createTestClock } from './clock.ts'
import { createEmptyStorage, type Engine } from './engines.ts'

/** Resolves only the names in `addressesByHost`, so that no test queries a real DNS server. */
export function createStaticResolver(addressesByHost: Record<string, string[]> = {}) {
  return async (host: string) => {
    if (addressesByHost[host]) return addressesByHost[host]
    throw Object.assign(new Error(`${host} is not known to the static resolver`), { code: 'ENOTFOUND' })
  }
}

/**
 * Starts a node in this process, on a loopback port, until the test finishes. It may connect to 127.0.0.1.
 * For a second node, or a restart, include the first node's `data` in `options`.
 */
export async function startLacre(engine: Engine, options: LacreOptions = {}) {
  const { dataDir, databaseUrl, encryptionKey } = options
  const storage =
    dataDir || databaseUrl ? { dataDir, databaseUrl, encryptionKey } : await createEmptyStorage(engine)
  const clock = (options.clock as ReturnType<typeof createTestClock>) ?? createTestClock()
  const logs: Record<string, unknown>[] = []
  const createLogMethod = (level: string) => (fields: object, message: string) =>
    void logs.push({ level, message, ...fields })
  const log = {
    debug: createLogMethod('debug'),
    info: createLogMethod('info'),
    warn: createLogMethod('warn'),
    error: createLogMethod('error'),
  }
  const defaultOptions = {
    port: 0,
    apiKey: ADMIN_KEY,
    allowNetwork: ['127.0.0.1'],
    resolver: createStaticResolver(),
    log,
  }

  const embedded = await createLacre({ ...defaultOptions, ...storage, ...options, clock })
  onTestFinished(async () => {
    // Times out the attempts that are still in flight.
    const advanceTimer = setInterval(() => clock.advanceTime(30_000), 100)
    await embedded.close().finally(() => clearInterval(advanceTimer))
  })
  return {
    ...createTestApi(await embedded.listen()),
    embedded,
    close: embedded.close,
    clock,
    logs,
    data: storage,
  }
}
