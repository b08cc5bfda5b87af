import { createContext, useContext } from 'react'
import { ApiClient, type Caller, LacreApiError } from '../api.ts'

export interface Session {
  api: ApiClient
  caller: Caller
  isOperator: boolean
  canManage: boolean
}

export const SessionContext = createContext<Session>(null as never)

export function useSession(): Session {
  return useContext(SessionContext)
}

export async function openSession(apiKey: string): Promise<Session> {
  // fetch would reject such an Authorization header, which would be reported as a connection failure.
  if (!/^[!-~]+$/.test(apiKey))
    throw new LacreApiError('unauthorized', 'apiKey must be printable ASCII.', { reason: 'invalid_key' })
  const api = new ApiClient({ apiKey, baseUrl: new URL('..', location.href).href, maxRetries: 0 })
  const caller = await api.me()
  if (caller.role === 'publish')
    throw new LacreApiError('forbidden', 'A key with the role publish cannot open the portal.', {
      reason: 'role_not_allowed',
      params: { role: caller.role },
    })
  return { api, caller, isOperator: caller.role === 'admin', canManage: caller.role !== 'viewer' }
}
