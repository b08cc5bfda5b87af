import fc from 'fast-check'
import { expect, test } from 'vitest'
import type { Store } from '../../src/store/store.ts'
import { assertMatchesModel, type DeliveryStateMachine, stepsArbitrary } from '../domain/delivery-model.ts'
import { assertProperty } from '../support/property.ts'
import { describeEachEngine } from '../support/stores.ts'
import {
  addEndpoint,
  claimDeliveries,
  enqueueDelivery,
  generateId,
  getIdentity,
  LEASE_MS,
  NOW,
  setDisabled,
} from './fixtures.ts'

async function createStoreMachine(store: Store, ordered: boolean): Promise<DeliveryStateMachine> {
  const endpoint = await addEndpoint(store, generateId('node'))
  const delivery = await enqueueDelivery(store, endpoint, { ordered })
  return {
    id: delivery.id,
    getState: () => store.reader.getDelivery(delivery.id),
    claimLease: async (now) => (await claimDeliveries(store, endpoint, { now, ordered })).deliveries[0],
    retryManually: (now) => store.retryNow(delivery, now),
    // With `delivery`, as the dispatcher passes it, so that a success tries the fast path first.
    reportOutcome: (attempt, retryAt) =>
      store.completeAttempts(
        [{ attempt, retryAt, affectsHealth: true, notificationId: null, delivery: getIdentity(delivery) }],
        NOW + LEASE_MS,
      ),
    async failPending() {
      await setDisabled(store, endpoint, true)
      await store.failPendingBatch(endpoint.id)
      await setDisabled(store, endpoint, false)
    },
  }
}

describeEachEngine((engine) => {
  test('a stored delivery follows the model, is listed once, and has each attempt stored once', async () => {
    const store = await engine.createStore()
    await assertProperty(
      fc.asyncProperty(stepsArbitrary, fc.boolean(), async (script, ordered) => {
        const machine = await createStoreMachine(store, ordered)
        const reportedAttempts = await assertMatchesModel(machine, script)
        const delivery = await store.reader.getDelivery(machine.id)
        expect(delivery?.attempts.map(({ number, error }) => [number, error === null])).toEqual(
          reportedAttempts.map(({ number, outcome }) => [number, outcome === 'succeed']),
        )
        expect(
          (await store.reader.listDeliveries({ event_id: delivery?.event_id, limit: 9 })).rows,
        ).toHaveLength(1)
      }),
      50,
    )
  })
})
