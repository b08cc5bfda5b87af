import { setImmediate as waitForTick } from 'node:timers/promises'
import { expect, onTestFinished, test } from 'vitest'
import { AttemptScheduler } from '../../../src/delivery/limits/attempt-scheduler.ts'
import { BatchLimiter } from '../../../src/delivery/limits/batch-limiter.ts'

const KIB = 1024

/** Creates a limiter with a manual clock. An admitted batch stays uncommitted until the test settles it. */
function createLimiterFixture(backlogCount: number) {
  const node = { startCount: 0, backlogCount, time: 0, countBacklog: () => node.backlogCount }
  const limiter = new BatchLimiter(node, { monotonic: () => node.time })
  const admittedNames: string[] = []
  const commits = {}
  const submitBatch = (name: string, bodyBytes: number) =>
    limiter.runBatch(bodyBytes, () => {
      admittedNames.push(name)
      return new Promise((resolve, reject) => {
        commits[name] = { resolve, reject }
      })
    })
  async function listAdmittedAfterTicks() {
    for (let tick = 0; tick < 10; tick++) await waitForTick()
    return admittedNames
  }
  onTestFinished(() => {
    node.time = Number.POSITIVE_INFINITY
  })
  return { node, submitBatch, commits, admittedNames, listAdmittedAfterTicks }
}

test('a busy node alternates large batches with attempts, and admits small batches at once', async () => {
  const { node, submitBatch, listAdmittedAfterTicks } = createLimiterFixture(5000)
  for (const name of ['first', 'second', 'third']) submitBatch(name, 100 * KIB)
  submitBatch('small', 32 * KIB)
  expect((await listAdmittedAfterTicks()).toSorted()).toEqual(['first', 'small'])

  node.startCount = 199
  expect(await listAdmittedAfterTicks()).not.toContain('second')
  node.startCount = 200
  expect((await listAdmittedAfterTicks()).slice(2)).toEqual(['second'])
  node.backlogCount = 10
  expect((await listAdmittedAfterTicks()).slice(2)).toEqual(['second', 'third'])
})

test('a batch waits for at most a second', async () => {
  const { node, submitBatch, listAdmittedAfterTicks } = createLimiterFixture(5000)
  for (const name of ['first', 'second']) submitBatch(name, 100 * KIB)
  node.time = 600
  submitBatch('later', 100 * KIB)
  expect(await listAdmittedAfterTicks()).toEqual(['first'])
  node.time = 1001
  expect(await listAdmittedAfterTicks()).toEqual(['first', 'second'])
})

test('on an idle node, a batch waits only for commits in progress, whether they succeed or fail', async () => {
  const { submitBatch, commits, admittedNames, listAdmittedAfterTicks } = createLimiterFixture(0)
  const [storedBatch, rejectedBatch] = ['a', 'b', 'c', 'd'].map((name) => submitBatch(name, 1000 * KIB))
  expect(await listAdmittedAfterTicks()).toEqual(['a', 'b'])

  commits.b.reject(new Error('rejected'))
  await expect(rejectedBatch).rejects.toThrow('rejected')
  await expect.poll(() => admittedNames).toEqual(['a', 'b', 'c'])
  commits.a.resolve('receipts')
  expect(await storedBatch).toBe('receipts')
  await expect.poll(() => admittedNames).toEqual(['a', 'b', 'c', 'd'])
})

test('the backlog counts a queue that waits for a slot, but not one that waits for its receiver', async () => {
  const scheduler = new AttemptScheduler()
  const createQueue = (concurrency: number) => {
    const queue = {
      queuedCount: 1000,
      dispatchReady() {
        while (1000 - queue.queuedCount < concurrency && scheduler.acquireSlot(queue)) queue.queuedCount--
      },
    }
    return queue
  }
  const [hungQueue, fastQueue] = [createQueue(4), createQueue(1000)]
  hungQueue.dispatchReady()
  expect(scheduler.countBacklog(5000)).toBe(0)
  fastQueue.dispatchReady()
  expect(fastQueue.queuedCount).toBeGreaterThan(0)
  expect(scheduler.countBacklog(5000)).toBe(fastQueue.queuedCount)
  await expect.poll(() => scheduler.startCount).toBe(1004)
  expect(scheduler.countBacklog(5000)).toBe(0)
})
