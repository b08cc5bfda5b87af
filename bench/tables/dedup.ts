/** The time that each deduplication store adds to a request, with few ids and with many. */
import { strictEqual } from 'node:assert'
import { randomInt } from 'node:crypto'
import { Redis } from 'ioredis'
import type { DedupStore } from '../../src/sdk/index.ts'
import { registerCleanup } from '../harness/cleanup.ts'
import { importBuiltModule } from '../harness/import-built-module.ts'
import { compareInputSizes, type DurationsMs, timeTasks } from '../harness/size-comparison.ts'
import { type Options, shortenRounds } from '../options.ts'
import type { Table } from '../report/table.ts'
import { startDatabase } from '../senders/postgres.ts'
import { startRedis } from '../senders/redis.ts'

const sdk = await importBuiltModule<typeof import('../../src/sdk/index.ts')>('sdk/index.js')
const SMALL_ID_COUNT = 100
const DAY_MS = 86_400_000

/** Returns a store that contains only the completed ids `evt_1` to `evt_<idCount>`. */
type SeedStore = (idCount: number) => Promise<DedupStore>

const seedMemoryStore: SeedStore = async (idCount) => {
  const store = sdk.memoryStore({ maxEntries: idCount })
  // Inserts twice `idCount` ids, since the cost of an eviction can depend on earlier evictions.
  for (let sequenceNumber = 1 - idCount; sequenceNumber <= idCount; sequenceNumber++)
    await store.complete(`evt_${sequenceNumber}`, DAY_MS)
  return store
}

async function createPostgresSeeder(): Promise<SeedStore> {
  const { client } = await startDatabase()
  const store = sdk.postgresStore(client)
  await store.createTable()
  return async (idCount) => {
    await client.query(`
      TRUNCATE webhook_dedup;
      INSERT INTO webhook_dedup (id, expires_at)
        SELECT 'evt_' || number, clock_timestamp() + interval '1 day' FROM generate_series(1, ${idCount}) number;
      ANALYZE webhook_dedup`)
    return store
  }
}

async function createRedisSeeder(): Promise<SeedStore> {
  const client = new Redis((await startRedis({ save: '' })).url)
  registerCleanup(() => client.disconnect())
  return async (idCount) => {
    await client.flushdb()
    await client.eval(
      `for n = 1, ${idCount} do redis.call('SET', 'webhook:evt_' .. n, 'done', 'PX', ${DAY_MS}) end`,
      0,
    )
    return sdk.redisStore(client)
  }
}

async function timeStores(
  seeders: Record<string, SeedStore>,
  idCount: number,
  seconds: number,
): Promise<DurationsMs> {
  const durationsMs: DurationsMs = {}
  for (const [name, seedStore] of Object.entries(seeders)) {
    const store = await seedStore(idCount)
    let lastSequence = idCount
    const tasks = {
      async [`${name}, a duplicate: claim`]() {
        strictEqual(await store.claim(`evt_${1 + randomInt(idCount)}`, 'token', DAY_MS), 'done')
      },
      async [`${name}, a new event: claim and complete`]() {
        const id = `evt_${++lastSequence}`
        strictEqual(await store.claim(id, 'token', DAY_MS), 'claimed')
        await store.complete(id, DAY_MS)
      },
    }
    Object.assign(durationsMs, await timeTasks(tasks, seconds))
    strictEqual(await store.claim(`evt_${lastSequence}`, 'token', DAY_MS), 'done')
  }
  return durationsMs
}

export async function runBenchmark(options: Options): Promise<Table[]> {
  const seeders = {
    Memory: seedMemoryStore,
    PostgreSQL: await createPostgresSeeder(),
    Redis: await createRedisSeeder(),
  }
  const trials = [SMALL_ID_COUNT, options.ids].map(
    (idCount) =>
      ({ seconds }: Options) =>
        timeStores(seeders, idCount, seconds),
  )
  const title = `Deduplication, starting from ${SMALL_ID_COUNT} and ${options.ids} ids`
  const note =
    'The memory store is full, so each new id evicts one. PostgreSQL flushes each write to disk; Redis does not persist.'
  return [{ ...(await compareInputSizes(title, trials, shortenRounds(options, 8))), note }]
}
