import fc from 'fast-check'
import { expect } from 'vitest'
import type { Attempt, DeliveryState } from '../../src/domain/delivery.ts'
import { buildAttempt, buildFailure, LEASE_MS, NOW } from '../store/fixtures.ts'

/** One pending delivery, due at NOW, implemented by a store or by the pure transition functions. */
export interface DeliveryStateMachine {
  id: string
  claimLease(now: number): Promise<{ lease_version: number; attemptCount: number } | undefined>
  reportOutcome(attempt: Attempt, retryAt: number | null): Promise<unknown>
  retryManually(now: number): Promise<string | null>
  failPending(): Promise<unknown>
  getState(): Promise<DeliveryState>
}

const MAX_ATTEMPTS = 3
const RETRY_DELAY_MS = 1000

const createWeightedStep = (weight: number, kind: string) => ({
  weight,
  arbitrary: fc.record({ kind: fc.constant(kind), variant: fc.nat(3) }),
})

export const stepsArbitrary = fc.array(
  fc.oneof(
    createWeightedStep(8, 'claim'),
    createWeightedStep(8, 'fail'),
    createWeightedStep(1, 'succeed'),
    createWeightedStep(5, 'wait'),
    createWeightedStep(2, 'retry'),
    createWeightedStep(1, 'failPending'),
  ),
  { maxLength: 40, size: 'max' },
)

/**
 * Runs `script` on `machine` and on a reference model that has no lease versions, only the current attempt.
 * Any attempt may report its outcome at any time, and more than once. Returns the attempts that reported.
 */
export async function assertMatchesModel(
  machine: DeliveryStateMachine,
  script: { kind: string; variant: number }[],
) {
  type SentAttempt = { lease_version: number; number: number; outcome?: string }
  const sentAttempts: SentAttempt[] = []
  let currentAttempt: SentAttempt | undefined
  let [now, dueAt, status, failureCount] = [NOW, NOW, 'pending', 0]

  for (const { kind, variant } of script) {
    if (kind === 'wait') now += [RETRY_DELAY_MS - 1, RETRY_DELAY_MS, RETRY_DELAY_MS, LEASE_MS][variant]
    else if (kind === 'claim') {
      const lease = await machine.claimLease(now)
      expect(lease?.attemptCount).toBe(status === 'pending' && dueAt <= now ? failureCount : undefined)
      if (lease) {
        currentAttempt = { lease_version: lease.lease_version, number: failureCount + 1 }
        sentAttempts.unshift(currentAttempt)
        dueAt = now + LEASE_MS
      }
    } else if (kind === 'retry') {
      const expectedConflict =
        status === 'succeeded'
          ? 'already_succeeded'
          : currentAttempt && dueAt > now
            ? 'attempt_in_progress'
            : null
      expect(await machine.retryManually(now)).toBe(expectedConflict)
      if (!expectedConflict) [status, failureCount, dueAt, currentAttempt] = ['pending', 0, now, undefined]
    } else if (kind === 'failPending') {
      await machine.failPending()
      if (status === 'pending') [status, currentAttempt] = ['failed', undefined]
    } else {
      const attempt = sentAttempts[Math.max(variant - 1, 0)]
      if (!attempt) continue
      attempt.outcome ??= kind
      const leaseRef = { id: machine.id, lease_version: attempt.lease_version }
      const fields = { number: attempt.number }
      if (attempt.outcome === 'succeed') {
        await machine.reportOutcome(buildAttempt(leaseRef, fields), null)
        ;[status, currentAttempt] = ['succeeded', undefined]
      } else {
        await machine.reportOutcome(
          buildFailure(leaseRef, null, fields).attempt,
          attempt.number < MAX_ATTEMPTS ? now + RETRY_DELAY_MS : null,
        )
        if (attempt === currentAttempt) {
          failureCount++
          ;[status, dueAt, currentAttempt] = [
            failureCount < MAX_ATTEMPTS ? 'pending' : 'failed',
            now + RETRY_DELAY_MS,
            undefined,
          ]
        }
      }
    }
    const state = await machine.getState()
    expect(state).toMatchObject({ status, leased: currentAttempt ? 1 : 0 })
    if (status === 'pending') expect(state.attempt_count).toBe(failureCount)
    else expect(state.due_at).toBeNull()
    if (status === 'succeeded') expect(state.attempt_count).toBeGreaterThan(0)
  }
  return sentAttempts.filter(({ outcome }) => outcome).reverse()
}
