import { randomBytes } from 'node:crypto'
import { join } from 'node:path'
import { findFreePort } from '../../test/support/free-port.ts'
import { createTemporaryDirectory } from '../harness/cleanup.ts'
import {
  LACRE_CLI_PATH,
  type Subprocess,
  spawnSubprocess,
  waitUntilListening,
} from '../harness/subprocess.ts'
import type { Sender } from '../sender.ts'
import { API_KEY, type Api, createApiClient } from './api.ts'
import { type Database, startDatabase } from './postgres.ts'

export const ENGINES = ['SQLite', 'PostgreSQL'] as const
export type Engine = (typeof ENGINES)[number]

interface LacreSettings {
  engine?: Engine
  /** The main.js of another build. */
  cliPath?: string
  flags?: string[]
  environment?: Record<string, string>
}

export interface Lacre extends Api, Pick<Sender, 'getProcessIds' | 'stop'> {
  dataDir: string
  database: Database | undefined
  /** Restarts the server on the same data after `stop`, which sends SIGKILL. */
  start(): Promise<void>
}

/** Starts `lacre serve` with default settings, except that it may deliver to loopback addresses. */
export async function startLacre({
  engine,
  cliPath = LACRE_CLI_PATH,
  flags = [],
  environment,
}: LacreSettings = {}): Promise<Lacre> {
  const port = await findFreePort()
  const api = createApiClient(port)
  const dataDir = join(createTemporaryDirectory(), 'data')
  const database = engine === 'PostgreSQL' ? await startDatabase() : undefined
  const storeFlags = database ? ['--database-url', database.url] : ['--data-dir', dataDir]
  const args = [cliPath, 'serve', '--port', `${port}`, '--allow-network', '127.0.0.0/8']
  const keys = {
    LACRE_API_KEY: API_KEY,
    ...(database && { LACRE_ENCRYPTION_KEY: randomBytes(32).toString('hex') }),
  }
  let subprocess: Subprocess

  async function start(): Promise<void> {
    subprocess = spawnSubprocess(process.execPath, [...args, ...storeFlags, ...flags], {
      ...keys,
      ...environment,
    })
    await waitUntilListening(subprocess, port)
    await api.request('GET', '/readyz')
  }
  await start()
  return {
    ...api,
    dataDir,
    database,
    start,
    stop: () => subprocess.kill(),
    getProcessIds: () => (database ? [subprocess.pid, database.pid] : [subprocess.pid]),
  }
}

/** Spawns a `lacre` command that calls the API at `url`. */
export function spawnLacreCommand({ url }: Pick<Sender, 'url'>, ...args: string[]): Subprocess {
  return spawnSubprocess(process.execPath, [LACRE_CLI_PATH, ...args], {
    LACRE_API_KEY: API_KEY,
    LACRE_URL: url,
  })
}
