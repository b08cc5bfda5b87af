import { Logger, run } from 'graphile-worker'
import pg from 'pg'
import { createGroupCommitter } from './shared/group-commit.ts'
import {
  createService,
  type Delivery,
  MAX_ATTEMPTS,
  STORE_URL,
  sendDelivery,
  startListening,
} from './shared/service.ts'

// Publishers have their own pool, so that the worker never waits behind them for a connection.
const publisherPool = new pg.Pool({ connectionString: STORE_URL, max: 8, idleTimeoutMillis: 0 })

await run({
  taskList: { deliver: (payload) => sendDelivery(payload as Delivery) },
  // Its default logger prints a line for every job.
  logger: new Logger(() => (level, message) => {
    if (level === 'error') console.error(message)
  }),
  preset: {
    worker: {
      connectionString: STORE_URL,
      concurrentJobs: 64,
      localQueue: { size: 500 },
      completeJobBatchDelay: 50,
      failJobBatchDelay: 50,
    },
  },
})

// Cheaper than `addJobs`: it is prepared once, and the jobs are not sent back.
const ADD_JOBS = {
  name: 'add_jobs',
  text: `select count(*) from graphile_worker.add_jobs(array(
    select ('deliver', payload, null, null, ${MAX_ATTEMPTS}, null, null, null)::graphile_worker.job_spec
    from json_array_elements($1::json) as payload))`,
}

// Each call notifies, and PostgreSQL commits notifying transactions one at a time, so grouping matters here.
await startListening(
  createService(
    createGroupCommitter((deliveries) => publisherPool.query(ADD_JOBS, [JSON.stringify(deliveries)])),
  ),
)
