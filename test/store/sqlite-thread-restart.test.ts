import type { Worker } from 'node:worker_threads'
import { expect, onTestFinished, test } from 'vitest'
import { runCommand } from '../support/command.ts'
import { startDeliveryFixture } from '../support/delivery-fixture.ts'

function trackWorkers() {
  const workers: Worker[] = []
  const addWorker = (worker: Worker) => workers.push(worker)
  process.on('worker', addWorker)
  onTestFinished(() => void process.off('worker', addWorker))
  return workers
}

test('SQLite threads that die are restarted, and the new writer holds the server lock', async () => {
  const workers = trackWorkers()
  const { lacre, receiver, publishAndWaitForAttempt } = await startDeliveryFixture('SQLite')
  const ids = [(await publishAndWaitForAttempt()).event_id]

  for (let round = 0; round < 3; round++) {
    expect(workers).toHaveLength(2)
    await Promise.all(workers.splice(0).map((worker) => worker.terminate()))
    const delivery = await publishAndWaitForAttempt()
    expect(delivery.status).toBe('succeeded')
    ids.push(delivery.event_id)
  }

  expect(receiver.requests.map(({ headers }) => headers['x-webhook-id'])).toEqual(ids)
  expect(await lacre.requestJson('GET', '/readyz')).toEqual({ status: 'ok' })
  const secondServer = await runCommand(['serve', '--port', '0', '--data-dir', lacre.data.dataDir])
  expect(secondServer).toMatchObject({ code: 1, stderr: expect.stringContaining('already serving') })
})
