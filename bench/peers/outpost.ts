import { requestJson } from '../harness/json-request.ts'
import type { PublishRequest, Sender } from '../sender.ts'
import { readBearerHeader } from './api-key.ts'

/** An endpoint is an Outpost destination of type `webhook`. Outpost has no batch API. */
export async function attachPeer(url: string, processIds: number[]): Promise<Sender> {
  const headers = readBearerHeader('OUTPOST_API_KEY')

  return {
    url,
    async createEndpoint(tenant, receiverUrl): Promise<string> {
      const tenantUrl = `${url}/api/v1/tenants/${tenant}`
      await requestJson('PUT', tenantUrl, headers)
      const destination = { type: 'webhook', topics: ['*'], config: { url: receiverUrl } }
      return (await requestJson<{ id: string }>('POST', `${tenantUrl}/destinations`, headers, destination)).id
    },
    buildPublishRequest({ tenant, type, data }): PublishRequest {
      return {
        path: '/api/v1/publish',
        headers,
        body: `{"tenant_id":${JSON.stringify(tenant)},"topic":${JSON.stringify(type)},"data":${data}}`,
      }
    },
    getProcessIds: () => processIds,
    stop: () => Promise.resolve(),
  }
}
