import { Queue, Worker } from 'bullmq'
import { Redis } from 'ioredis'
import { createGroupCommitter } from './shared/group-commit.ts'
import {
  createService,
  type Delivery,
  MAX_ATTEMPTS,
  STORE_URL,
  sendDelivery,
  startListening,
} from './shared/service.ts'

// With pipelining, the commands of one event-loop tick share a write, and so one fsync.
const connectRedis = (): Redis =>
  new Redis(STORE_URL, { maxRetriesPerRequest: null, enableAutoPipelining: true })

const queue = new Queue<Delivery>('webhooks', {
  connection: connectRedis(),
  defaultJobOptions: {
    attempts: MAX_ATTEMPTS,
    backoff: { type: 'exponential', delay: 60_000 },
    removeOnComplete: true,
  },
  streams: { events: { maxLen: 100 } },
})
// A worker fetches one job per round trip, so several small workers are faster than one large one.
const workerOptions = { connection: connectRedis(), concurrency: 16 }
const workers = Array.from(
  { length: 8 },
  () => new Worker<Delivery>('webhooks', (job) => sendDelivery(job.data), workerOptions),
)
await Promise.all([queue, ...workers].map((component) => component.waitUntilReady()))

await startListening(
  createService(
    createGroupCommitter((deliveries) =>
      deliveries.length === 1
        ? queue.add('deliver', deliveries[0] as Delivery)
        : queue.addBulk(deliveries.map((data) => ({ name: 'deliver', data }))),
    ),
  ),
)
