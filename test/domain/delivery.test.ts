import fc from 'fast-check'
import { test } from 'vitest'
import {
  applyFailPending,
  applyManualRetry,
  applyOutcome,
  type DeliveryState,
  getRetryConflict,
} from '../../src/domain/delivery.ts'
import { LEASE_MS, NOW } from '../store/fixtures.ts'
import { assertProperty } from '../support/property.ts'
import { assertMatchesModel, type DeliveryStateMachine, stepsArbitrary } from './delivery-model.ts'

function createInMemoryMachine(): DeliveryStateMachine {
  let state: DeliveryState = { status: 'pending', attempt_count: 0, lease_version: 0, leased: 0, due_at: NOW }
  return {
    id: 'dlv_1',
    getState: async () => state,
    async claimLease(now) {
      if (state.due_at === null || state.due_at > now) return undefined
      state = { ...state, leased: 1, lease_version: state.lease_version + 1, due_at: now + LEASE_MS }
      return { lease_version: state.lease_version, attemptCount: state.attempt_count }
    },
    async reportOutcome(attempt, retryAt) {
      state = applyOutcome(state, { attempt, retryAt })
    },
    async retryManually(now) {
      const conflict = getRetryConflict(state, now)
      if (!conflict) state = applyManualRetry(state, now)
      return conflict
    },
    async failPending() {
      state = applyFailPending(state)
    },
  }
}

test('the state machine follows the model', () =>
  assertProperty(
    fc.asyncProperty(stepsArbitrary, async (script) => {
      await assertMatchesModel(createInMemoryMachine(), script)
    }),
    1000,
  ))
