import { derivePublicKey, formatStandardSecret } from '../../delivery/request/signing-keys.ts'
import {
  type DisabledReason,
  type Endpoint,
  type EndpointSettings,
  isSecretValid,
  type OAuth2Settings,
  type SigningSecret,
  usesStandardSecret,
} from '../../domain/endpoint.ts'
import { formatTime } from '../../lib/time-format.ts'
import { formatCreatedAt } from '../ids.ts'
import type { StoredEndpoint } from './find.ts'

/** Contains no secret, password or header value. */
export interface EndpointView extends EndpointSettings {
  id: string
  tenant: string
  status: 'enabled' | 'disabled'
  disabled_reason: DisabledReason | null
  failing_since: string | null
  header_names: string[]
  basic_auth: boolean
  oauth2: Omit<OAuth2Settings, 'client_secret'> | null
  tls: { ca: boolean; client_certificate: boolean } | null
  public_key: string | null
  previous_secret_expires_at: string | null
  created_at: string
  updated_at: string
}

export interface SecretView {
  secret: string
  standard_secret?: string
}

export function toEndpointView(endpoint: StoredEndpoint, now: number): EndpointView {
  const { id, tenant, disabled_reason, settings } = endpoint
  const { secrets, headers, basic, oauth2, tls } = endpoint.credentials
  const [currentSecret, previousSecret] = secrets as [SigningSecret, SigningSecret?]
  return {
    id,
    tenant,
    status: disabled_reason === null ? 'enabled' : 'disabled',
    disabled_reason,
    failing_since: formatTime(endpoint.failing_since),
    ...settings,
    header_names: Object.keys(headers),
    basic_auth: basic !== null,
    oauth2: oauth2 && omitClientSecret(oauth2),
    tls: tls && { ca: tls.ca !== undefined, client_certificate: tls.cert !== undefined },
    public_key: settings.schemes.includes('ed25519') ? derivePublicKey(currentSecret.seed) : null,
    previous_secret_expires_at:
      previousSecret && isSecretValid(previousSecret, now) ? formatTime(previousSecret.expires_at) : null,
    created_at: formatCreatedAt(endpoint),
    updated_at: formatTime(endpoint.updated_at),
  }
}

function omitClientSecret({ client_secret, ...publicSettings }: OAuth2Settings): EndpointView['oauth2'] {
  return publicSettings
}

/** Only for the response that creates or rotates the secret. */
export function toSecretView({ settings, credentials }: Endpoint): SecretView {
  const { secret } = credentials.secrets[0] as SigningSecret
  return {
    secret,
    ...(usesStandardSecret(settings.schemes) && { standard_secret: formatStandardSecret(secret) }),
  }
}
