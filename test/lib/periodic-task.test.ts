import { expect, onTestFinished, test } from 'vitest'
import { startPeriodicTask } from '../../src/lib/async/periodic-task.ts'
import { HOUR } from '../../src/lib/clock.ts'
import { createTestClock } from '../support/clock.ts'

test("a task's interval is measured from the start of its last run", async () => {
  const clock = createTestClock()
  let runCount = 0
  const run = async () => void (++runCount === 1 && clock.advanceTime(HOUR))
  onTestFinished(startPeriodicTask({ clock, log: console }, { name: 'count', intervalMs: HOUR, run }))
  await expect.poll(() => runCount).toBe(2)
})
