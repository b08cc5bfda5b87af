import { randomInt } from 'node:crypto'
import pg from 'pg'
import { registerCleanup } from '../harness/cleanup.ts'
import { importBuiltModule } from '../harness/import-built-module.ts'
import { runAtFixedRate } from '../harness/load.ts'
import { measureRound } from '../harness/measure.ts'
import { createPayload, formatMarker, KB } from '../harness/payload.ts'
import { startReceiver } from '../harness/receiver.ts'
import { getMedian, repeatTrial } from '../harness/rounds.ts'
import { Workload } from '../harness/workload.ts'
import type { Options } from '../options.ts'
import { toLatencyColumns } from '../report/columns.ts'
import type { Table } from '../report/table.ts'
import { EVENT_TYPE } from '../sender.ts'
import { startLacre } from '../senders/lacre.ts'
import type { Database } from '../senders/postgres.ts'

interface Outbox {
  publish(
    event: { tenant: string; type: string; data: object },
    options: { transaction: pg.ClientBase },
  ): Promise<unknown>
}

/** Builds the data and returns the write, so that building the data is not timed. */
type PrepareWrite = () => (transaction: pg.ClientBase) => Promise<unknown>
type WriteDurationsMs = { statement: number; transaction: number }

const EVENTS_PER_SECOND = 200

export async function runBenchmark(options: Options): Promise<Table[]> {
  const { publish } = await importBuiltModule<Outbox>('outbox.js')
  const lacre = await startLacre({ engine: 'PostgreSQL' })
  const workload = await Workload.create(lacre, { tenantCount: 1, origins: [await startReceiver()] })
  const { tracker } = workload.receivers
  const tenant = workload.tenants[0] as string
  const pool = new pg.Pool({ connectionString: (lacre.database as Database).url })
  registerCleanup(() => pool.end())
  await pool.query('CREATE TABLE orders (id BIGSERIAL PRIMARY KEY, tenant TEXT, type TEXT, data TEXT)')
  const deal: object = JSON.parse(createPayload(KB))

  const prepareInsert: PrepareWrite = () => {
    const data = { ...deal, reference: formatMarker(0) }
    const statement = 'INSERT INTO orders (tenant, type, data) VALUES ($1, $2, $3)'
    return (transaction) => transaction.query(statement, [tenant, EVENT_TYPE, JSON.stringify(data)])
  }
  const preparePublish: PrepareWrite = () => {
    const data = { ...deal, reference: formatMarker(tracker.trackEvents(1)) }
    return (transaction) => publish({ tenant, type: EVENT_TYPE, data }, { transaction })
  }

  async function timeTransaction(prepareWrite: PrepareWrite): Promise<WriteDurationsMs> {
    const write = prepareWrite()
    const client = await pool.connect()
    try {
      const transactionStartedAt = performance.now()
      await client.query('BEGIN')
      const statementStartedAt = performance.now()
      await write(client)
      const statement = performance.now() - statementStartedAt
      await client.query('COMMIT')
      return { statement, transaction: performance.now() - transactionStartedAt }
    } finally {
      client.release()
    }
  }

  // Both run in each round, so that they compete with the same outbox draining and delivery.
  const writes = { 'One plain INSERT': prepareInsert, 'publish()': preparePublish }
  const samples = Object.entries(writes).map(([name, write]) => ({
    name,
    write,
    durationsMs: [] as WriteDurationsMs[],
  }))
  await repeatTrial(async ({ seconds }) => {
    await runAtFixedRate(EVENTS_PER_SECOND, seconds, async () => {
      // Chosen at random, since strict alternation could synchronise with the polling of the node.
      const { write, durationsMs } = samples[randomInt(samples.length)] as (typeof samples)[number]
      durationsMs.push(await timeTransaction(write))
    })
    await tracker.waitUntilDrained()
    return {}
  }, options)
  const mediansByWrite = new Map(
    samples.map(({ name, durationsMs }) => {
      const getMedianMs = (metric: keyof WriteDurationsMs): number =>
        getMedian(durationsMs.map((duration) => duration[metric]))
      return [name, { statement: getMedianMs('statement'), transaction: getMedianMs('transaction') }]
    }),
  )
  const [baseline] = [...mediansByWrite.values()] as [WriteDurationsMs]
  const arrivalRound = await repeatTrial(
    ({ seconds }) =>
      measureRound(workload, () =>
        runAtFixedRate(EVENTS_PER_SECOND, seconds, async () => void (await timeTransaction(preparePublish))),
      ),
    options,
  )
  return [
    {
      title: `The outbox in a transaction, at ${EVENTS_PER_SECOND} per second`,
      rows: [...mediansByWrite].map(([writeName, { statement, transaction }]) => ({
        Write: writeName,
        'Statement ms': statement,
        'Statement ×': statement / baseline.statement,
        'Transaction ms': transaction,
        'Transaction ×': transaction / baseline.transaction,
      })),
    },
    {
      title: 'From the outbox to arrival',
      note: 'Timed from the call to `publish()`, so the commit itself is included.',
      rows: [toLatencyColumns(arrivalRound)],
    },
  ]
}
