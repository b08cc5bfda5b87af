import { generateToken } from '#crypto'
import { validatePositive } from '../verify/arguments.ts'
import type { ClaimResult, DedupStore } from './store.ts'

export interface DedupOptions {
  /** Stores the ids of handled events. Without a store, duplicates are handled too. */
  store?: DedupStore | undefined
  /** How long a claim blocks duplicates, and so how long a crash delays the event. 300 by default. */
  claimSeconds?: number | undefined
  /** How long the id of a handled event is retained. 7 days by default. */
  rememberSeconds?: number | undefined
}

type RunOnce = (id: string | undefined, task: () => unknown) => Promise<ClaimResult>

/**
 * Returns a function that runs `task` unless `id` is done or busy. `id` is done only after `task` succeeds.
 */
export function createDeduplicator(options: DedupOptions, onError: (error: unknown) => void): RunOnce {
  const { store, claimSeconds = 300, rememberSeconds = 7 * 86_400 } = options
  const claimTtlMs = Math.ceil(validatePositive('claimSeconds', claimSeconds) * 1000)
  const doneTtlMs = Math.ceil(validatePositive('rememberSeconds', rememberSeconds) * 1000)

  return async (id, task) => {
    if (!store || id === undefined) {
      await task()
      return 'claimed'
    }
    // The claim is not renewed: a hung listener would otherwise block every retry, and the event would be
    // lost.
    const token = generateToken()
    const claimResult = await store.claim(id, token, claimTtlMs)
    if (claimResult !== 'claimed') return claimResult
    try {
      await task()
    } catch (error) {
      await store.release(id, token).catch(onError)
      throw error
    }
    // `task` has succeeded, so failing the request now would only cause a duplicate run.
    await store.complete(id, doneTtlMs).catch(onError)
    return claimResult
  }
}
