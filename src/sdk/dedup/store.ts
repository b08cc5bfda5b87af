/** `busy`: another request holds the claim. `done`: the event was handled successfully. */
export type ClaimResult = 'claimed' | 'busy' | 'done'

/**
 * Records which events were handled. Each method must be atomic across all processes that share the store.
 */
export interface DedupStore {
  /** Claims the event for `ttlMs`, unless it is done or has an unexpired claim. */
  claim(id: string, token: string, ttlMs: number): Promise<ClaimResult>
  /** Marks the event done for `ttlMs`, regardless of which token holds its claim. */
  complete(id: string, ttlMs: number): Promise<void>
  /** Releases the claim, only if `token` still holds it. */
  release(id: string, token: string): Promise<void>
}
