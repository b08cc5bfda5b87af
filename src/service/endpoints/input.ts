import {
  type Endpoint,
  type EndpointCredentials,
  type EndpointSettings,
  type OAuth2Settings,
  type TlsSettings,
  usesStandardSecret,
} from '../../domain/endpoint.ts'
import { Problem } from '../../domain/problem.ts'
import { encodeBasicCredentials } from '../../lib/url-credentials.ts'
import type { CallContext } from '../service.ts'
import {
  validateFilter,
  validateHeaders,
  validateStandardSecret,
  validateTls,
  validateUrl,
} from './validation.ts'

/** An omitted field keeps its value, and null clears it. */
export interface EndpointInput extends Partial<Omit<EndpointSettings, 'kind' | 'url'>> {
  url?: string
  headers?: Record<string, string> | null
  oauth2?: OAuth2Settings | null
  tls?: TlsSettings | null
  basic_auth?: false
}

type Configuration = Pick<Endpoint, 'settings' | 'credentials'>

const PUSH_ONLY_FIELDS = [
  'url',
  'headers',
  'oauth2',
  'tls',
  'rate_limit',
  'max_concurrency',
  'timeout_seconds',
] as const

/** Validates each field of `input`, and returns a function that applies them and validates the combination. */
export async function prepareChange(
  call: CallContext,
  input: EndpointInput,
): Promise<(currentEndpoint: Configuration) => Configuration> {
  const { guard, clock } = call.service
  const { brand } = call.service.settings
  const { url: urlText, headers, oauth2, tls: inputTls, basic_auth, ...inputSettings } = input
  const tls =
    inputTls && Object.fromEntries(Object.entries(inputTls).map(([name, pem]) => [name, pem.trim()]))
  if (headers) validateHeaders(headers, brand)
  if (inputSettings.filter) validateFilter(inputSettings.filter)
  if (tls) validateTls(tls, clock.now())
  if (
    oauth2 &&
    encodeBasicCredentials(await validateUrl(oauth2.token_url, 'oauth2.token_url', guard)) !== null
  ) {
    throw new Problem('token_url_has_credentials', { field: 'oauth2.token_url' })
  }
  const url = urlText === undefined ? undefined : await validateUrl(urlText, 'url', guard)
  // `validateUrl` waits for a DNS server that the caller may control.
  if (url || oauth2) await call.reauthenticate?.()
  const basicCredentials = url && encodeBasicCredentials(url)

  return ({ settings, credentials }) => {
    if (settings.kind === 'pull') {
      const pushOnlyField = PUSH_ONLY_FIELDS.find((name) => (input[name] ?? null) !== null)
      if (pushOnlyField) throw new Problem('not_allowed_for_pull', { field: pushOnlyField })
    }
    const isOriginChanged =
      url !== undefined && settings.url !== null && new URL(settings.url).origin !== url.origin
    if (isOriginChanged) assertCredentialsResupplied(credentials, input)
    if (oauth2 && tls === undefined) assertClientCertificateResupplied({ settings, credentials }, oauth2)
    return validateConfiguration({
      settings: { ...settings, ...inputSettings, ...(url && { url: normalizeUrl(url, urlText) }) },
      credentials: {
        secrets: credentials.secrets,
        basic: basicCredentials ?? (isOriginChanged || basic_auth === false ? null : credentials.basic),
        headers: headers === undefined ? credentials.headers : (headers ?? {}),
        oauth2: oauth2 === undefined ? credentials.oauth2 : oauth2,
        tls: tls === undefined ? credentials.tls : tls,
      },
    })
  }
}

/** Removes the credentials and uses the parsed form of the host, so that the URL cannot imitate another host. */
function normalizeUrl(url: URL, inputUrl: string | undefined): string {
  const { href } = Object.assign(new URL(url), { username: '', password: '' })
  return href === `${inputUrl}/` ? href.slice(0, -1) : href
}

/** Prevents a caller from redirecting stored credentials, which it cannot read, to an origin that it controls. */
function assertCredentialsResupplied(
  { headers, oauth2, tls }: EndpointCredentials,
  input: EndpointInput,
): void {
  const hasStoredCredential = {
    headers: Object.keys(headers).length > 0,
    oauth2: oauth2 !== null,
    tls: tls?.key !== undefined,
  }
  for (const name of ['headers', 'oauth2', 'tls'] as const) {
    if (!hasStoredCredential[name] || input[name] !== undefined) continue
    throw new Problem('url_origin_changed', { field: name })
  }
}

/** The client certificate is also presented to the token server, so a new `token_url` origin requires `tls` again. */
function assertClientCertificateResupplied(
  { settings, credentials }: Configuration,
  { token_url }: OAuth2Settings,
): void {
  const { origin } = new URL(token_url)
  const isKnownOrigin = [settings.url, credentials.oauth2?.token_url].some(
    (url) => url && new URL(url).origin === origin,
  )
  if (isKnownOrigin || credentials.tls?.key === undefined) return
  throw new Problem('token_url_origin_changed', { field: 'tls' })
}

function validateConfiguration(configuration: Configuration): Configuration {
  const { settings, credentials } = configuration
  if (settings.kind === 'push' && settings.url === null) throw new Problem('required', { field: 'url' })
  if (credentials.tls && !settings.url?.startsWith('https:'))
    throw new Problem('tls_requires_https', { field: 'tls' })
  const authorizationSources = {
    url: credentials.basic !== null,
    oauth2: credentials.oauth2 !== null,
    'headers.Authorization': Object.keys(credentials.headers).some(
      (name) => name.toLowerCase() === 'authorization',
    ),
  }
  const [firstSource, secondSource] = Object.entries(authorizationSources).flatMap(([name, isUsed]) =>
    isUsed ? name : [],
  )
  if (secondSource)
    throw new Problem('conflicting_authorization', {
      field: secondSource,
      other_field: firstSource as string,
    })
  if (usesStandardSecret(settings.schemes)) {
    for (const { secret } of credentials.secrets) validateStandardSecret(secret, 'schemes')
  }
  return configuration
}
