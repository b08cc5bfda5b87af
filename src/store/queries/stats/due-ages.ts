import { type EndpointSettings, requiresExclusiveOwner } from '../../../domain/endpoint.ts'
import { splitIntoChunks } from '../../../lib/collections.ts'
import type { Engine } from '../../engine.ts'
import type { EndpointState } from '../../interfaces/stats.ts'
import { getOldestDueTimes } from '../deliveries/backlogs.ts'
import { selectEndpointsWithHealth } from '../endpoints/health.ts'
import { MAX_ROWS_PER_STATEMENT } from '../shared/rows.ts'

function getEndpointState(settings: EndpointSettings, failingSince: number | null): EndpointState {
  if (settings.kind === 'pull') return 'pull'
  if (failingSince !== null) return 'failing'
  return requiresExclusiveOwner(settings) ? 'limited' : 'healthy'
}

export async function getOldestDueAges(engine: Engine, now: number): Promise<Record<EndpointState, number>> {
  const agesMs = { healthy: 0, failing: 0, limited: 0, pull: 0 }
  const dueTimes = await getOldestDueTimes(engine, now)
  for (const endpointIds of splitIntoChunks([...dueTimes.keys()], MAX_ROWS_PER_STATEMENT)) {
    const endpoints = await selectEndpointsWithHealth(engine.db).where('id', 'in', endpointIds).execute()
    for (const { id, settings, failing_since } of endpoints) {
      const state = getEndpointState(JSON.parse(settings), failing_since)
      agesMs[state] = Math.max(agesMs[state], now - (dueTimes.get(id) ?? now))
    }
  }
  return agesMs
}
