import type { Endpoint, OAuth2Settings } from '../../domain/endpoint.ts'
import { LIMITS } from '../../domain/limits.ts'
import { type Clock, SECOND } from '../../lib/clock.ts'
import { formatDuration } from '../../lib/time-format.ts'
import { VERSION } from '../../lib/version.ts'
import type { AddressGuard } from '../network/address-guard.ts'
import { createConnectionTarget } from '../network/connection-target.ts'
import { type ConnectionTarget, createDial } from '../network/dial.ts'
import { NetworkError } from '../network/network-error.ts'
import type { OutboundRequest, Transport, TransportResult } from '../transport.ts'
import { classifyNetworkError, classifyResponse } from './classify-response.ts'
import { ConnectionPool } from './connection-pool.ts'
import { createSendPost, type SendPost } from './exchange.ts'
import { OAuth2TokenCache } from './oauth2.ts'

interface HttpSettings {
  brand: string
  /** The default timeout of an attempt, in milliseconds. */
  timeout: number
  proxy: URL | null
}

/** Derived once from each version of an endpoint. */
interface Route {
  target: ConnectionTarget
  path: string
  timeoutMs: number
}

/** Sends a request as an HTTP/1.1 POST, through the address guard. */
export class HttpTransport implements Transport {
  readonly #defaultTimeoutMs: number
  readonly #clock: Clock
  readonly #pool: ConnectionPool
  readonly #sendPost: SendPost
  readonly #tokens: OAuth2TokenCache
  readonly #routes = new WeakMap<Endpoint, Route>()

  constructor({ brand, timeout, proxy }: HttpSettings, guard: AddressGuard, clock: Clock) {
    this.#defaultTimeoutMs = timeout
    this.#clock = clock
    this.#pool = new ConnectionPool(createDial(guard, proxy, clock), clock)
    this.#sendPost = createSendPost(this.#pool, clock)
    this.#tokens = new OAuth2TokenCache(this.#sendPost, clock, `${brand}-Webhooks/${VERSION}`)
  }

  async send(endpoint: Endpoint, buildRequest: () => OutboundRequest): Promise<TransportResult> {
    const startedAt = this.#clock.monotonic()
    const route = this.#routes.get(endpoint) ?? this.#createRoute(endpoint)
    const { oauth2 } = endpoint.credentials
    const response = await (oauth2
      ? this.#postWithOAuth2(endpoint, oauth2, route, buildRequest)
      : this.#postRequest(route, buildRequest(), route.timeoutMs))
    const durationMs = Math.round(this.#clock.monotonic() - startedAt)
    if (!(response instanceof NetworkError))
      return classifyResponse(response, endpoint.settings.url as string, durationMs, this.#clock.now())
    // Reports the timeout of the attempt, of which a request after a token request has only the remainder.
    if (response.reason === 'response_timeout')
      response.message = `No response status was received within ${formatDuration(route.timeoutMs)}.`
    return classifyNetworkError(response, durationMs)
  }

  close(): void {
    this.#pool.close()
  }

  #createRoute(endpoint: Endpoint): Route {
    const { settings, credentials } = endpoint
    const url = new URL(settings.url as string)
    const route = {
      target: createConnectionTarget(url, credentials.tls),
      path: url.pathname + url.search,
      timeoutMs:
        settings.timeout_seconds === null ? this.#defaultTimeoutMs : settings.timeout_seconds * SECOND,
    }
    this.#routes.set(endpoint, route)
    return route
  }

  #postRequest(
    { target, path }: Route,
    { headers, body }: OutboundRequest,
    timeoutMs: number,
  ): ReturnType<SendPost> {
    return this.#sendPost({ target, path, headers, body, timeoutMs, maxResponseBytes: LIMITS.responseBytes })
  }

  /** After a 401, sends once more with a new token, within the same attempt and timeout. */
  async #postWithOAuth2(
    endpoint: Endpoint,
    oauth2: OAuth2Settings,
    route: Route,
    buildRequest: () => OutboundRequest,
  ): ReturnType<SendPost> {
    const deadline = this.#clock.monotonic() + route.timeoutMs
    const getRemainingMs = (): number => Math.max(deadline - this.#clock.monotonic(), 0)
    const client = { endpointId: endpoint.id, oauth2, tls: endpoint.credentials.tls }
    const postWithToken = (token: string): ReturnType<SendPost> => {
      const request = buildRequest()
      request.headers.push('Authorization', `Bearer ${token}`)
      return this.#postRequest(route, request, getRemainingMs())
    }

    const token = await this.#tokens.getToken({ ...client, timeoutMs: getRemainingMs() })
    if (token instanceof NetworkError) return token
    const response = await postWithToken(token.value)
    if (response instanceof NetworkError || response.status !== 401) return response
    const renewedToken = await this.#tokens.getToken({ ...client, timeoutMs: getRemainingMs() }, token)
    if (renewedToken instanceof NetworkError) return renewedToken
    // The renewal was rate-limited.
    if (renewedToken === token) return response
    const secondResponse = await postWithToken(renewedToken.value)
    if (!(secondResponse instanceof NetworkError) && secondResponse.status !== 401)
      this.#tokens.confirmRenewal(renewedToken)
    return secondResponse
  }
}
