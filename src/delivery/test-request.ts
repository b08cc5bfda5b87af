import { buildTestBody } from '../domain/event-payload.ts'
import { formatTime } from '../lib/time-format.ts'
import type { RequestPayload } from './request/request-builder.ts'

export function createTestPayload(endpointId: string, now: number): RequestPayload {
  const body = buildTestBody(formatTime(now), { endpoint_id: endpointId, message: 'This is a test request.' })
  return { getBody: () => body }
}
