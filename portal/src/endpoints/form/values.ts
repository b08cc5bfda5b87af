import type { Endpoint, Scheme } from '../../api.ts'
import { formatSchedule, toFilterRows } from './field-syntax.ts'

/** Credentials are write-only, so `auth: 'saved'`, `keepsHeaders` and `keepsTls` leave the stored ones unchanged. */
export interface FormValues {
  tenant: string
  kind: Endpoint['kind']
  url: string
  description: string
  subscription: 'all' | 'selected'
  event_types: string[]
  filter: { path: string; values: string[] }[]
  schemes: Scheme[]
  secret: string
  isDataOnly: boolean
  ordered: boolean
  rate_limit: string
  max_concurrency: string
  timeout_seconds: string
  retry_schedule: string
  auth: 'saved' | 'none' | 'basic' | 'oauth2'
  username: string
  password: string
  'oauth2.token_url': string
  'oauth2.client_id': string
  'oauth2.client_secret': string
  'oauth2.scope': string
  'oauth2.audience': string
  'oauth2.auth_method': 'basic' | 'post'
  keepsHeaders: boolean
  headers: { name: string; value: string }[]
  keepsTls: boolean
  'tls.ca': string
  'tls.cert': string
  'tls.key': string
}

export function toFormValues(endpoint: Partial<Endpoint>): FormValues {
  const { oauth2, header_names = [] } = endpoint
  return {
    tenant: endpoint.tenant ?? '',
    kind: endpoint.kind ?? 'push',
    url: endpoint.url ?? '',
    description: endpoint.description ?? '',
    subscription: endpoint.event_types ? 'selected' : 'all',
    event_types: endpoint.event_types ?? [],
    filter: toFilterRows(endpoint.filter ?? {}),
    schemes: endpoint.schemes ?? ['timestamped'],
    secret: '',
    isDataOnly: endpoint.envelope === false,
    ordered: endpoint.ordered ?? false,
    rate_limit: String(endpoint.rate_limit ?? ''),
    max_concurrency: String(endpoint.max_concurrency ?? ''),
    timeout_seconds: String(endpoint.timeout_seconds ?? ''),
    retry_schedule: endpoint.retry_schedule ? formatSchedule(endpoint.retry_schedule) : '',
    auth: oauth2 || endpoint.basic_auth ? 'saved' : 'none',
    username: '',
    password: '',
    'oauth2.token_url': oauth2?.token_url ?? '',
    'oauth2.client_id': oauth2?.client_id ?? '',
    'oauth2.client_secret': '',
    'oauth2.scope': oauth2?.scope ?? '',
    'oauth2.audience': oauth2?.audience ?? '',
    'oauth2.auth_method': oauth2?.auth_method ?? 'basic',
    keepsHeaders: header_names.length > 0,
    headers: header_names.map((name) => ({ name, value: '' })),
    keepsTls: !!endpoint.tls,
    'tls.ca': '',
    'tls.cert': '',
    'tls.key': '',
  }
}
