import type { Endpoint } from '../domain/endpoint.ts'
import { Problem } from '../domain/problem.ts'
import type { CredentialCipher } from '../lib/cipher.ts'
import type { EndpointRow } from './schema/tables.ts'

export function fromEndpointRow(
  { id, tenant, disabled_reason, version, updated_at, ...row }: EndpointRow,
  cipher: CredentialCipher,
): Endpoint {
  if (!cipher.canDecrypt(row.encrypted_credentials)) throw new Problem('encryption_key_changed')
  const credentials = cipher.decrypt<Endpoint['credentials']>(row.encrypted_credentials, id)
  return { id, tenant, disabled_reason, version, updated_at, settings: JSON.parse(row.settings), credentials }
}

export function toEndpointRow(
  { id, tenant, disabled_reason, version, updated_at, ...endpoint }: Endpoint,
  cipher: CredentialCipher,
): EndpointRow {
  const encrypted_credentials = cipher.encrypt(endpoint.credentials, id)
  return {
    id,
    tenant,
    disabled_reason,
    version,
    updated_at,
    settings: JSON.stringify(endpoint.settings),
    encrypted_credentials,
  }
}
