import { findFreePort } from '../../test/support/free-port.ts'
import { getBuiltProgramPath, spawnSubprocess, waitUntilListening } from '../harness/subprocess.ts'
import type { Options } from '../options.ts'
import type { Sender } from '../sender.ts'
import { API_KEY, type Api, createApiClient } from './api.ts'
import { type Database, startDatabase } from './postgres.ts'
import { startRedis } from './redis.ts'

async function startBaseline(
  name: string,
  store?: { url: string; pid: number },
  ungrouped = false,
): Promise<Sender & Api> {
  const port = await findFreePort()
  const environment = { PORT: `${port}`, API_KEY, STORE_URL: store?.url ?? '', UNGROUPED: `${ungrouped}` }
  const subprocess = await waitUntilListening(
    spawnSubprocess(process.execPath, [getBuiltProgramPath(name)], environment),
    port,
  )
  return {
    ...createApiClient(port),
    getProcessIds: () => (store ? [subprocess.pid, store.pid] : [subprocess.pid]),
    stop: subprocess.kill,
  }
}

export async function startBullMq({ ungrouped }: Options): Promise<Sender> {
  const redis = await startRedis({
    appendonly: 'yes',
    appendfsync: 'always',
    // The append-only file is enough for durability. Snapshots and early rewrites would only slow Redis.
    save: '',
    'auto-aof-rewrite-min-size': '1gb',
    'maxmemory-policy': 'noeviction',
  })
  return startBaseline('bullmq', redis, ungrouped)
}

export async function startGraphileWorker({ ungrouped }: Options): Promise<Sender & { database: Database }> {
  const database = await startDatabase()
  const jobsTable = 'graphile_worker._private_jobs'
  const sender = await startBaseline('graphile-worker', database, ungrouped)
  // Planner statistics from a nearly empty table make the job query quadratic, and eight times slower.
  await database.client.query(`ALTER TABLE ${jobsTable} SET (autovacuum_analyze_threshold = 2000000000)`)
  async function prepareRound(): Promise<void> {
    const { rowCount } = await database.client.query(
      `SELECT FROM pg_class WHERE oid = '${jobsTable}'::regclass AND reltuples BETWEEN 0 AND relpages - 1`,
    )
    if (rowCount) await database.client.query(`VACUUM (FULL, ANALYZE) ${jobsTable}`)
  }
  return { ...sender, database, prepareRound }
}

export function startRelay(): Promise<Sender & Api> {
  return startBaseline('relay')
}
