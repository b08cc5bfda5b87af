import { requestJson } from '../harness/json-request.ts'
import type { PublishRequest, Sender } from '../sender.ts'
import { readBearerHeader } from './api-key.ts'

/** A tenant is a Svix application. Svix has no batch API. */
export async function attachPeer(url: string, processIds: number[]): Promise<Sender> {
  const headers = readBearerHeader('SVIX_API_KEY')
  const applicationIds = new Map<string, Promise<string>>()
  const applicationsUrl = `${url}/api/v1/app`

  async function createApplication(tenant: string): Promise<string> {
    const application = { name: tenant, uid: tenant }
    return (await requestJson<{ id: string }>('POST', applicationsUrl, headers, application)).id
  }

  return {
    url,
    async createEndpoint(tenant, receiverUrl): Promise<string> {
      const applicationId = applicationIds.get(tenant) ?? createApplication(tenant)
      applicationIds.set(tenant, applicationId)
      const endpointsUrl = `${applicationsUrl}/${await applicationId}/endpoint`
      return (await requestJson<{ id: string }>('POST', endpointsUrl, headers, { url: receiverUrl })).id
    },
    buildPublishRequest({ tenant, type, data }): PublishRequest {
      return {
        // Stops Svix from echoing the payload in its response.
        path: `/api/v1/app/${tenant}/msg?with_content=false`,
        headers,
        body: `{"eventType":${JSON.stringify(type)},"payload":${data}}`,
      }
    },
    getProcessIds: () => processIds,
    stop: () => Promise.resolve(),
  }
}
