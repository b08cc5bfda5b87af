import { SECOND } from '../../../lib/clock.ts'
import type { Database } from '../../engine.ts'
import type { AttemptOutcome } from '../../interfaces/attempts.ts'
import type { FailingEndpointRow, Tables } from '../../schema/tables.ts'

/** Failures that span this long with no success are an outage, however few they are and whichever nodes saw them. */
const MIN_OUTAGE_MS = 30 * SECOND

export interface EndpointFailure {
  endpointId: string
  outcome: AttemptOutcome
}

/** The pause of one URL is only ever extended. */
export async function savePauses(db: Database, failures: EndpointFailure[]): Promise<void> {
  const rowsByEndpoint = new Map<string, Tables['endpoint_pauses']>()
  for (const {
    endpointId,
    outcome: { pause },
  } of failures)
    if (pause && pause.until > (rowsByEndpoint.get(endpointId)?.paused_until ?? 0))
      rowsByEndpoint.set(endpointId, { endpoint_id: endpointId, url: pause.url, paused_until: pause.until })
  if (rowsByEndpoint.size === 0) return
  await db
    .insertInto('endpoint_pauses')
    .values([...rowsByEndpoint.keys()].sort().flatMap((id) => rowsByEndpoint.get(id) ?? []))
    .onConflict((conflict) =>
      conflict
        .column('endpoint_id')
        .doUpdateSet(({ ref }) => ({ url: ref('excluded.url'), paused_until: ref('excluded.paused_until') }))
        .where(({ eb: builder, ref }) =>
          builder('endpoint_pauses.paused_until', '<', ref('excluded.paused_until')).or(
            'endpoint_pauses.url',
            '!=',
            ref('excluded.url'),
          ),
        ),
    )
    .execute()
}

/**
 * Failed early retries only suspend the recovery that sent them, and keep its cursor. If they began a new outage,
 * every success would use another attempt of the events that the receiver always rejects.
 */
export async function saveOutages(
  db: Database,
  failures: EndpointFailure[],
  failingEndpoints: FailingEndpointRow[],
): Promise<void> {
  const failingSince = new Map(failingEndpoints.map(({ endpoint_id, since }) => [endpoint_id, since]))
  const startedIds = new Set<string>()
  const suspendedIds = new Set<string>()
  for (const { endpointId, outcome } of failures) {
    const { attempt, outageEvidence, affectsHealth } = outcome
    const since = failingSince.get(endpointId)
    if (!outageEvidence || !affectsHealth || since === undefined) continue
    if (outageEvidence.isInFailureRun || attempt.started_at - since >= MIN_OUTAGE_MS)
      (outageEvidence.isEarlyRetry ? suspendedIds : startedIds).add(endpointId)
  }
  const initialState = { next_step_at: null, last_delivery_id: '', advanced_count: 0 }
  if (startedIds.size > 0)
    await db
      .insertInto('endpoint_outages')
      .values([...startedIds].sort().map((endpoint_id) => ({ endpoint_id, ...initialState })))
      .onConflict((conflict) => conflict.column('endpoint_id').doUpdateSet(initialState))
      .execute()
  if (suspendedIds.size > 0)
    await db
      .updateTable('endpoint_outages')
      .set({ next_step_at: null, advanced_count: 0 })
      .where('endpoint_id', 'in', [...suspendedIds])
      .execute()
}
