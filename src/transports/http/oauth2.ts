import { LRUCache } from 'lru-cache'
import { ERROR_BY_REASON } from '../../domain/attempt-errors.ts'
import type { OAuth2Settings, TlsSettings } from '../../domain/endpoint.ts'
import { KIB } from '../../lib/bytes.ts'
import { type Clock, HOUR, MINUTE, SECOND } from '../../lib/clock.ts'
import { createConnectionTarget } from '../network/connection-target.ts'
import { NetworkError } from '../network/network-error.ts'
import type { PostRequest, SendPost } from './exchange.ts'
import type { PostResponse } from './raw-response.ts'

/** For a token response without `expires_in`. */
const DEFAULT_TOKEN_LIFETIME_MS = HOUR
/** The minimum interval between renewals after a 401, while the receiver rejects the new tokens too. */
const MIN_RENEWAL_INTERVAL_MS = MINUTE
/** Some token servers do not form-decode Basic credentials (RFC 6749, section 2.3.1), and some ignore them. */
const AUTH_METHOD_HINT = ' If client_id and client_secret are correct, set oauth2.auth_method to "post".'

interface Token {
  value: string
  /** On the monotonic clock. */
  renewAt: number
  /** Until this time on the monotonic clock, a 401 does not renew the token. */
  retainUntil: number
}

interface TokenOptions {
  endpointId: string
  oauth2: OAuth2Settings
  tls: TlsSettings | null
  timeoutMs: number
}

function encodeFormValue(text: string): string {
  return new URLSearchParams({ '': text }).toString().slice(1)
}

/** The client credentials grant of RFC 6749, section 4.4. */
function buildTokenRequest({ oauth2, tls, timeoutMs }: TokenOptions, userAgent: string): PostRequest {
  const { token_url, client_id, client_secret, scope, audience, auth_method } = oauth2
  const url = new URL(token_url)
  const form = new URLSearchParams({
    grant_type: 'client_credentials',
    ...(scope && { scope }),
    ...(audience && { audience }),
    ...(auth_method === 'post' && { client_id, client_secret }),
  })
  const headers = [
    'Content-Type',
    'application/x-www-form-urlencoded',
    'Accept',
    'application/json',
    'User-Agent',
    userAgent,
  ]
  if (auth_method !== 'post')
    headers.push(
      'Authorization',
      `Basic ${btoa(`${encodeFormValue(client_id)}:${encodeFormValue(client_secret)}`)}`,
    )
  const target = createConnectionTarget(url, tls, true)
  return {
    target,
    path: url.pathname + url.search,
    headers,
    body: Buffer.from(String(form)),
    timeoutMs,
    maxResponseBytes: 64 * KIB,
  }
}

function parseResponseBody({ body }: PostResponse): Record<string, unknown> {
  try {
    return JSON.parse(new TextDecoder().decode(body)) ?? {}
  } catch {
    return {}
  }
}

function createTokenError(reason: NetworkError['reason'], detail: string): NetworkError {
  return new NetworkError(reason, `No OAuth2 token. ${detail}`)
}

function parseTokenResponse(
  response: PostResponse | NetworkError,
  { auth_method }: OAuth2Settings,
  now: number,
): Token | NetworkError {
  if (response instanceof NetworkError) {
    return ERROR_BY_REASON[response.reason] === 'blocked_address' ||
      response.reason === 'file_descriptor_limit'
      ? response
      : createTokenError(
          'token_request_failed',
          response.message || 'The token server did not respond within the timeout.',
        )
  }
  const { access_token: value, expires_in, error } = parseResponseBody(response)
  if (response.status >= 300) {
    // Only the `error` code is reported, since other fields may echo the credentials.
    const codeSuffix = typeof error === 'string' && /^[a-z_]{1,40}$/.test(error) ? ` (${error})` : ''
    const isClientRejected =
      response.status === 401 ||
      response.status === 403 ||
      error === 'invalid_client' ||
      error === 'unauthorized_client'
    const hint = isClientRejected && auth_method !== 'post' ? AUTH_METHOD_HINT : ''
    return createTokenError(
      'token_request_rejected',
      `The token server responded with status ${response.status}${codeSuffix}.${hint}`,
    )
  }
  if (typeof value !== 'string' || !/^[!-~]+$/.test(value))
    return createTokenError(
      'token_response_invalid',
      "The token server's response has no usable access_token.",
    )
  const lifetimeMs = Number(expires_in) > 0 ? Number(expires_in) * SECOND : DEFAULT_TOKEN_LIFETIME_MS
  return { value, renewAt: now + lifetimeMs - Math.min(lifetimeMs / 10, MINUTE), retainUntil: 0 }
}

/** Caches one token for each endpoint. Concurrent attempts share one token request. */
export class OAuth2TokenCache {
  readonly #sendPost: SendPost
  readonly #clock: Clock
  readonly #userAgent: string
  readonly #entries = new LRUCache<string, { tokenPromise: Promise<Token | NetworkError>; token?: Token }>({
    max: 10_000,
  })

  constructor(sendPost: SendPost, clock: Clock, userAgent: string) {
    this.#sendPost = sendPost
    this.#clock = clock
    this.#userAgent = userAgent
  }

  /**
   * `rejectedToken` is a token to which the receiver responded with 401. It is renewed if it is still cached,
   * or returned again if renewals are rate-limited.
   */
  getToken(options: TokenOptions, rejectedToken?: Token): Promise<Token | NetworkError> {
    const key = JSON.stringify([options.endpointId, options.oauth2])
    const cached = this.#entries.get(key)
    const now = this.#clock.monotonic()
    const needsRenewal =
      cached?.token &&
      (cached.token.renewAt <= now || (cached.token === rejectedToken && cached.token.retainUntil <= now))
    if (cached && !needsRenewal) return cached.tokenPromise

    const tokenPromise = this.#sendPost(buildTokenRequest(options, this.#userAgent)).then((response) => {
      const token = parseTokenResponse(response, options.oauth2, this.#clock.monotonic())
      if (token instanceof NetworkError) this.#entries.delete(key)
      else {
        if (rejectedToken) token.retainUntil = now + MIN_RENEWAL_INTERVAL_MS
        this.#entries.set(key, { tokenPromise, token })
      }
      return token
    })
    this.#entries.set(key, { tokenPromise })
    return tokenPromise
  }

  /** The receiver accepted `renewedToken` for a request that it had rejected, so the next 401 may renew at once. */
  confirmRenewal(renewedToken: Token): void {
    renewedToken.retainUntil = 0
  }
}
