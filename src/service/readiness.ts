import { Problem } from '../domain/problem.ts'
import { waitWithTimeout } from '../lib/async/wait-with-timeout.ts'
import { SECOND } from '../lib/clock.ts'
import type { Service } from './service.ts'

const PROBE_TIMEOUT_MS = 2 * SECOND
/** The probe's small write can succeed where a commit fails, as on a nearly full disk, so a recent failure wins. */
const UNREADY_AFTER_FAILED_COMMIT_MS = 2 * SECOND

/** Throws a 503 `Problem` unless this node can accept and deliver an event now. */
export async function assertReady(service: Service): Promise<void> {
  const { dispatcher, publisher, cacheInvalidator, store, clock, nodeId, cipher } = service
  dispatcher.assertReady()
  if (publisher.isStalled()) throw new Problem('commit_stalled')
  const { errorState } = publisher
  if (errorState.hasFailedWithin(UNREADY_AFTER_FAILED_COMMIT_MS)) throw new Problem('database_write_failed')

  const now = clock.now()
  // An unready node receives no publish that would clear the failure, so the probe is a write.
  const probe = errorState.isFailing
    ? store.acquireLocks([nodeId], { owner: nodeId, now, until: now })
    : cacheInvalidator.syncChanges()
  const checks = Promise.all([
    probe,
    store.assertEncryptionKey(cipher.keyCheckValue),
    store.cluster?.assertWritable(),
  ]).catch((cause) => {
    throw cause instanceof Problem ? cause : new Problem('database_check_failed', {}, { cause })
  })
  if (!(await waitWithTimeout(clock, PROBE_TIMEOUT_MS, checks)))
    throw new Problem('database_timeout', { timeout_ms: PROBE_TIMEOUT_MS })
}
