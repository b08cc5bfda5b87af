import type { Endpoint, EndpointCreate, EndpointUpdate } from '../../api.ts'
import { rejectField, requireText } from '../../validation.ts'
import { parseFilter, parseSchedule } from './field-syntax.ts'
import { type FormValues, toFormValues } from './values.ts'

type Settings = Omit<EndpointUpdate, 'status' | 'basic_auth'>

const MESSAGE_BY_INTEGER_FIELD = {
  rate_limit: 'invalidRateLimit',
  max_concurrency: 'invalidConcurrency',
  timeout_seconds: 'invalidTimeout',
} as const

function parseIntegerField(values: FormValues, field: keyof typeof MESSAGE_BY_INTEGER_FIELD): number | null {
  const text = values[field].trim()
  if (text === '') return null
  return /^\d{1,9}$/.test(text) ? Number(text) : rejectField(field, MESSAGE_BY_INTEGER_FIELD[field])
}

function parseUrl(values: FormValues): URL {
  const text = requireText('url', values.url)
  try {
    return new URL(text)
  } catch {
    return rejectField('url', 'invalidUrl')
  }
}

function buildUrl(values: FormValues): string {
  if (values.auth !== 'basic') return requireText('url', values.url)
  const username = encodeURIComponent(requireText('username', values.username))
  return Object.assign(parseUrl(values), { username, password: encodeURIComponent(values.password) }).href
}

function buildOauth2(values: FormValues): Settings['oauth2'] {
  if (values.auth !== 'oauth2') return values.auth === 'saved' ? undefined : null
  const requireOauth2Field = (name: 'token_url' | 'client_id' | 'client_secret'): string =>
    requireText(`oauth2.${name}`, values[`oauth2.${name}`])
  return {
    token_url: requireOauth2Field('token_url'),
    client_id: requireOauth2Field('client_id'),
    client_secret: requireOauth2Field('client_secret'),
    scope: values['oauth2.scope'].trim() || undefined,
    audience: values['oauth2.audience'].trim() || undefined,
    auth_method: values['oauth2.auth_method'],
  }
}

function buildHeaders({ headers }: FormValues): Settings['headers'] {
  const nonEmptyRows = headers.filter(({ name, value }) => name.trim() || value)
  const entries = nonEmptyRows.map(({ name, value }) => [
    name.trim(),
    value.trim() || rejectField('headers', 'invalidHeader'),
  ])
  const valuesByName = Object.fromEntries(entries)
  if (Object.keys(valuesByName).length < entries.length) rejectField('headers', 'duplicateHeader')
  return entries.length > 0 ? valuesByName : null
}

function buildTls(values: FormValues): Settings['tls'] {
  const [ca, cert, key] = [values['tls.ca'], values['tls.cert'], values['tls.key']].map(
    (pem) => pem.trim() || undefined,
  )
  return ca || cert || key ? { ca, cert, key } : null
}

function buildSettings(values: FormValues): Settings {
  return {
    ...(values.kind === 'push' && {
      url: buildUrl(values),
      rate_limit: parseIntegerField(values, 'rate_limit'),
      max_concurrency: parseIntegerField(values, 'max_concurrency'),
      timeout_seconds: parseIntegerField(values, 'timeout_seconds'),
      oauth2: buildOauth2(values),
      headers: values.keepsHeaders ? undefined : buildHeaders(values),
      tls: values.keepsTls ? undefined : buildTls(values),
    }),
    description: values.description.trim() || null,
    event_types: values.subscription === 'all' ? null : values.event_types,
    filter: parseFilter(values.filter),
    schemes: values.schemes,
    envelope: !values.isDataOnly,
    ordered: values.ordered,
    retry_schedule: parseSchedule(values.retry_schedule),
  }
}

export function buildCreateRequest(values: FormValues): EndpointCreate {
  const { kind, tenant, secret } = values
  return {
    ...buildSettings(values),
    kind,
    tenant: tenant.trim() ? tenant : undefined,
    secret: secret.trim() || undefined,
  }
}

/** Includes only the changed fields, so that it does not revert a concurrent update. */
export function buildUpdateRequest(values: FormValues, savedEndpoint: Endpoint): EndpointUpdate {
  const keepsBasicAuth = savedEndpoint.basic_auth && values.auth === 'saved'
  // The server silently clears Basic credentials when the origin changes, and deliveries would then fail.
  if (keepsBasicAuth && parseUrl(values).origin !== new URL(savedEndpoint.url as string).origin)
    rejectField('auth', 'urlOriginChanged')
  const savedSettings: Record<string, unknown> = buildSettings(toFormValues(savedEndpoint))
  const changedEntries = Object.entries(buildSettings(values)).filter(
    ([name, value]) => JSON.stringify(value) !== JSON.stringify(savedSettings[name]),
  )
  const removesBasicAuth = savedEndpoint.basic_auth && !keepsBasicAuth && values.auth !== 'basic'
  return { ...Object.fromEntries(changedEntries), ...(removesBasicAuth && { basic_auth: false }) }
}
