import { createTestClock } from '../support/clock.ts'
import { createEmptyStorage } from '../support/engines.ts'
import { startLacre } from '../support/lacre.ts'

/** Starts one in-process node for each item of `optionsPerNode`. They share a database and a clock. */
export async function startNodes(...optionsPerNode: object[]) {
  const sharedOptions = { ...(await createEmptyStorage('PostgreSQL')), clock: createTestClock() }
  return Promise.all(
    optionsPerNode.map((nodeOptions) => startLacre('PostgreSQL', { ...sharedOptions, ...nodeOptions })),
  )
}

/** Returns the ids of the events that `receiver` has received, in order of arrival. */
export function getReceivedIds(receiver): string[] {
  return receiver.requests.map(({ headers }) => headers['x-webhook-id'])
}
