import { randomBytes } from 'node:crypto'
import { requestJson } from '../harness/json-request.ts'
import type { BenchEvent, Sender } from '../sender.ts'

export const API_KEY = randomBytes(24).toString('hex')
const headers = { authorization: `Bearer ${API_KEY}` }

export interface Api extends Pick<Required<Sender>, 'url' | 'buildPublishRequest' | 'buildBatchRequest'> {
  request<ResponseBody>(method: string, path: string, body?: unknown): Promise<ResponseBody>
  createEndpoint(tenant: string, url: string | undefined, settings?: object): Promise<string>
}

export function serializeEvent({ tenant, type, data }: BenchEvent): string {
  return `{"tenant":${JSON.stringify(tenant)},"type":${JSON.stringify(type)},"data":${data}}`
}

/** A client of Lacre's API. The baselines implement the same routes, so that all receive identical requests. */
export function createApiClient(port: number): Api {
  const api: Api = {
    url: `http://127.0.0.1:${port}`,
    request: (method, path, body) => requestJson(method, api.url + path, headers, body),
    async createEndpoint(tenant, url, settings) {
      return (
        await api.request<{ id: string }>('POST', '/v1/webhook_endpoints', { tenant, url, ...settings })
      ).id
    },
    buildPublishRequest: (event) => ({ path: '/v1/events', headers, body: serializeEvent(event) }),
    buildBatchRequest: (events) => ({
      path: '/v1/events/batch',
      headers,
      body: `{"events":[${events.map(serializeEvent).join(',')}]}`,
    }),
  }
  return api
}
