import { drizzle } from 'drizzle-orm/node-postgres'
import { Kysely, PostgresDialect } from 'kysely'
import pg from 'pg'
import { expect, onTestFinished, test } from 'vitest'
import * as drizzleRecipe from '../../../examples/outbox/drizzle.ts'
import * as kyselyRecipe from '../../../examples/outbox/kysely.ts'
import * as pgRecipe from '../../../examples/outbox/pg.ts'
import { startApplication } from './application.ts'

test.each([
  ['pg', pgRecipe, (pool) => pool],
  ['Kysely', kyselyRecipe, (pool) => new Kysely({ dialect: new PostgresDialect({ pool }) })],
  ['Drizzle', drizzleRecipe, (pool) => drizzle(pool)],
])('the recipe for %s publishes with its change, or not at all', async (_, { winDeal }, createClient) => {
  const { lacre, receiver, url } = await startApplication({ maxDataSize: '10B' })
  const pool = new pg.Pool({ connectionString: url })
  onTestFinished(() => pool.end())
  // Deferred, so that winning deal 2 fails only at the commit, after its event is published.
  await pool.query(`
    CREATE TABLE deals (id int PRIMARY KEY, stage text, owner int, UNIQUE (stage, owner) DEFERRABLE INITIALLY DEFERRED);
    INSERT INTO deals VALUES (1, 'won', 1), (2, 'open', 1), (3, 'open', 2), (4000, 'open', 3)`)

  await expect(winDeal(createClient(pool), 2)).rejects.toThrow()
  await expect(winDeal(createClient(pool), 4000)).rejects.toMatchObject({
    code: 'payload_too_large',
    reason: 'data_too_large',
    params: { field: 'data', size: 11, limit: 10 },
    field: 'data',
  })
  await winDeal(createClient(pool), 3)

  await receiver.waitForRequests()
  expect((await lacre.requestJson('GET', '/v1/events')).data).toMatchObject([{ data: { id: 3 } }])
  const { rows } = await pool.query("SELECT id FROM deals WHERE stage = 'won' ORDER BY id")
  expect(rows).toEqual([{ id: 1 }, { id: 3 }])
})
