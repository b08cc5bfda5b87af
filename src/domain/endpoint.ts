export const SCHEMES = ['timestamped', 'standard', 'ed25519', 'svix'] as const
export type Scheme = (typeof SCHEMES)[number]

export const DISABLED_REASONS = ['manual', 'failing', 'gone'] as const
export type DisabledReason = (typeof DISABLED_REASONS)[number]

export type FilterValue = string | number | boolean | null
export type Filter = Record<string, FilterValue | FilterValue[]>

/** Stored unencrypted, with the API's field names. */
export interface EndpointSettings {
  kind: 'push' | 'pull'
  /** Without credentials. Null for a pull endpoint. */
  url: string | null
  description: string | null
  event_types: string[] | null
  filter: Filter | null
  schemes: Scheme[]
  envelope: boolean
  ordered: boolean
  rate_limit: number | null
  max_concurrency: number | null
  timeout_seconds: number | null
  retry_schedule: number[] | null
}

export interface SigningSecret {
  secret: string
  /** The Ed25519 private key, in base64. Not derived from the secret, which the receiver knows. */
  seed: string
  expires_at: number | null
}

export interface OAuth2Settings {
  token_url: string
  client_id: string
  client_secret: string
  scope?: string
  audience?: string
  auth_method?: 'basic' | 'post'
}

export interface TlsSettings {
  ca?: string
  cert?: string
  key?: string
}

/** Stored encrypted. */
export interface EndpointCredentials {
  /** Newest first. */
  secrets: SigningSecret[]
  /** `user:password` from the URL, in base64. */
  basic: string | null
  headers: Record<string, string>
  oauth2: OAuth2Settings | null
  tls: TlsSettings | null
}

export interface Endpoint {
  id: string
  tenant: string
  /** Null while it is enabled. */
  disabled_reason: DisabledReason | null
  /** Incremented by each update, for optimistic locking. */
  version: number
  updated_at: number
  settings: EndpointSettings
  credentials: EndpointCredentials
}

export interface EndpointRef {
  id: string
  tenant: string
}

/** Ordering and limits apply across all nodes, so only one node at a time may send to such an endpoint. */
export function requiresExclusiveOwner(settings: EndpointSettings): boolean {
  return settings.ordered || settings.rate_limit !== null || settings.max_concurrency !== null
}

export function usesStandardWebhooks(settings: EndpointSettings): boolean {
  return settings.schemes.some((scheme) => scheme !== 'timestamped')
}

export function usesStandardSecret(schemes: readonly Scheme[]): boolean {
  return schemes.includes('standard') || schemes.includes('svix')
}

export function isSecretValid(secret: Pick<SigningSecret, 'expires_at'>, now: number): boolean {
  return secret.expires_at === null || secret.expires_at > now
}
