import { expect } from 'vitest'

export const ENDPOINTS_PATH = '/v1/webhook_endpoints'
export const ALL_TIME_RANGE = { since: '2000-01-01T00:00:00Z' }

export const getEndpointPath = ({ id }, operation = '') =>
  `${ENDPOINTS_PATH}/${id}${operation && `/${operation}`}`
export const createRange = (count: number, start = 0) =>
  Array.from({ length: count }, (_, index) => start + index)
export const getReceivedData = (requests) => requests.map(({ body }) => JSON.parse(body).data)

/** Publishes one batch, in which each of `values` is an event's `data`. Resolves to the event ids. */
export async function publishEventBatch(lacre, values: unknown[], event: object = {}): Promise<string[]> {
  const events = values.map((data) => ({ type: 'deal.won', data, ...event }))
  return (await lacre.requestJson('POST', '/v1/events/batch', { events })).data.map(({ id }) => id)
}

export function waitUntilDrained(lacre, { id }, timeoutMs?: number) {
  return lacre.waitForResource(
    `/v1/deliveries?endpoint_id=${id}&status=pending&limit=1`,
    { data: [] },
    timeoutMs,
  )
}

export async function expectProblem(response, field: string, detailPattern: RegExp) {
  expect(await response).toMatchObject({
    status: 422,
    body: { field, detail: expect.stringMatching(detailPattern) },
  })
}

/** A promise of a response status, for a receiver handler that blocks until the test opens the latch. */
export function createLatch() {
  let resolveStatus: (status: number) => void
  const status = new Promise<number>((resolve) => {
    resolveStatus = resolve
  })
  return { status, open: (statusCode = 200) => resolveStatus(statusCode) }
}

export const sendTestRequest = (lacre, endpoint) =>
  lacre.requestJson('POST', getEndpointPath(endpoint, 'test'))
