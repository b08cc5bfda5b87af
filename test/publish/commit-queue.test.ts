import fc from 'fast-check'
import { expect, test } from 'vitest'
import { KIB, MIB } from '../../src/lib/bytes.ts'
import { CommitQueue } from '../../src/publish/commit-queue.ts'
import { createRange } from '../support/endpoint-helpers.ts'
import { ENGINES } from '../support/engines.ts'
import { startLacre } from '../support/lacre.ts'
import { assertProperty } from '../support/property.ts'

const createItem = (tenant, costBytes, payloadBytes = 0) => ({ tenant, costBytes, payloadBytes })

function takeAllGroups(queue) {
  const groups = []
  while (!queue.isEmpty) groups.push(queue.takeGroup())
  return groups
}

test('every accepted item is taken once, in the order of its tenant, in groups of bounded cost', () =>
  assertProperty(
    fc.property(
      fc.array(fc.tuple(fc.constantFrom('a', 'b', 'c'), fc.constantFrom(KIB, 300 * KIB, 2 * MIB, 50 * MIB)), {
        maxLength: 60,
        size: 'max',
      }),
      (inputs) => {
        const queue = new CommitQueue()
        const accepted = inputs
          .map(([tenant, costBytes], index) => ({ ...createItem(tenant, costBytes), index }))
          .filter((item) => queue.tryEnqueue(item))
        const groups = takeAllGroups(queue)
        const sortByTenant = (items) =>
          items.toSorted((left, right) => left.tenant.localeCompare(right.tenant))
        expect(sortByTenant(groups.flat())).toEqual(sortByTenant(accepted))
        for (const group of groups.filter(({ length }) => length > 1))
          expect(group.reduce((sum, { costBytes }) => sum + costBytes, 0)).toBeLessThan(6 * MIB)
      },
    ),
  ))

test("a tenant's small requests are all in the next group, behind any backlog of another", () => {
  const queue = new CommitQueue()
  for (const _ of createRange(300)) queue.tryEnqueue(createItem('busy', 300 * KIB))
  for (const _ of createRange(50)) queue.tryEnqueue(createItem('quiet', 3 * KIB))
  expect(queue.takeGroup().filter(({ tenant }) => tenant === 'quiet')).toHaveLength(50)
})

test('an oversized request is committed alone, and neither side starves the other', () => {
  const queue = new CommitQueue()
  for (const _ of createRange(2)) queue.tryEnqueue(createItem('busy', 40 * MIB))
  const groups = createRange(4).map(() => {
    queue.tryEnqueue(createItem('quiet', KIB))
    return queue.takeGroup().map(({ tenant }) => tenant)
  })
  expect(groups).toEqual([['busy'], ['quiet', 'quiet'], ['busy'], ['quiet', 'quiet']])
})

test('payload memory is bounded however many tenants publish, and is freed when they are taken', () => {
  const queue = new CommitQueue()
  const tryEnqueue = (index) => queue.tryEnqueue(createItem(`tenant-${index}`, MIB, MIB))
  expect(createRange(1000).filter(tryEnqueue)).toHaveLength(193)
  queue.takeGroup()
  expect(tryEnqueue(1000)).toBe(true)
  expect(queue.takeAll()).toHaveLength(191)
  expect(queue.isEmpty).toBe(true)
})

test.each(ENGINES)('on %s, a full queue is a 429 only for the tenant that filled it', async (engine) => {
  const lacre = await startLacre(engine)
  // The filters match nothing: the estimated cost is high, and storing the events is quick.
  for (const _ of createRange(50))
    await lacre.createEndpoint({ tenant: 'busy', kind: 'pull', event_types: ['other'] })
  await lacre.publishEvent({ tenant: 'busy' })
  const events = Array(1000).fill({ tenant: 'busy', type: 'a', data: 1 })

  const settledOrder = []
  const busyResults = createRange(4).map(() =>
    lacre.embedded.publishBatch(events).then(
      () => settledOrder.push('busy') && 202,
      ({ status }) => status,
    ),
  )
  await Promise.all(
    createRange(5).map((data) => lacre.embedded.publish({ tenant: 'quiet', type: 'a', data })),
  )
  settledOrder.push('quiet')

  expect(await Promise.all(busyResults)).toEqual([202, 202, 429, 429])
  expect(settledOrder).toEqual(['busy', 'quiet', 'busy'])
})
