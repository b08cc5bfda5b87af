import { type KeyObject, randomUUID, sign } from 'node:crypto'
import {
  type Endpoint,
  isSecretValid,
  type Scheme,
  usesStandardSecret,
  usesStandardWebhooks,
} from '../../domain/endpoint.ts'
import { SECOND } from '../../lib/clock.ts'
import { computeHmac } from '../../signing/hmac.ts'
import {
  buildStandardPrefix,
  formatStandard,
  STANDARD_HEADERS,
  type StandardHeaderNames,
  SVIX_HEADERS,
} from '../../signing/standard.ts'
import {
  ATTEMPT_HEADER,
  buildTimestampedPrefix,
  formatLegacy,
  formatTimestamped,
  getSignatureHeaderName,
  ID_HEADER,
  LEGACY_HEADER,
} from '../../signing/timestamped.ts'
import { derivePrivateKey, getStandardKey } from './signing-keys.ts'

export interface SignerSettings {
  brand: string
  legacySignature: boolean
  version: string
}

/** The event id and attempt number of a request; null for a test request. */
export type AttemptIdentity = { id: string; attempt: number } | null

interface SigningKeys {
  expires_at: number | null
  timestamped: Buffer
  standard: Buffer | null
  ed25519: KeyObject | null
}

/** Builds the identity and signature headers of an endpoint's requests. One instance serves one endpoint version. */
export class Signer {
  readonly #schemes: Scheme[]
  readonly #keys: SigningKeys[]
  readonly #userAgent: string
  readonly #signatureHeader: string | null
  readonly #hasLegacySignature: boolean
  readonly #usesStandardWebhooks: boolean

  constructor({ settings, credentials }: Endpoint, signerSettings: SignerSettings) {
    const { schemes } = settings
    this.#schemes = schemes
    this.#userAgent = `${signerSettings.brand}-Webhooks/${signerSettings.version}`
    this.#signatureHeader = schemes.includes('timestamped')
      ? getSignatureHeaderName(signerSettings.brand)
      : null
    this.#hasLegacySignature = signerSettings.legacySignature
    this.#usesStandardWebhooks = usesStandardWebhooks(settings)
    this.#keys = credentials.secrets.map(({ secret, seed, expires_at }) => ({
      expires_at,
      timestamped: Buffer.from(secret),
      standard: usesStandardSecret(schemes) ? getStandardKey(secret) : null,
      ed25519: schemes.includes('ed25519') ? derivePrivateKey(seed) : null,
    }))
  }

  /** Returns alternating names and values, signed with the secrets that are valid at `now`. */
  buildHeaders(identity: AttemptIdentity, body: Buffer, now: number): string[] {
    const timestamp = Math.floor(now / SECOND)
    const keys = this.#keys.length === 1 ? this.#keys : this.#keys.filter((key) => isSecretValid(key, now))
    const headers = ['Content-Type', 'application/json', 'User-Agent', this.#userAgent]
    if (identity) headers.push(ID_HEADER, identity.id, ATTEMPT_HEADER, String(identity.attempt))

    if (this.#signatureHeader !== null) {
      const prefix = buildTimestampedPrefix(timestamp)
      const digests = keys.map((key) => computeHmac(key.timestamped, prefix, body, 'hex'))
      headers.push(this.#signatureHeader, formatTimestamped(timestamp, digests))
      if (this.#hasLegacySignature) {
        const newestKey = (keys[0] as SigningKeys).timestamped
        headers.push(LEGACY_HEADER, formatLegacy(computeHmac(newestKey, '', body, 'hex')))
      }
    }
    if (this.#usesStandardWebhooks)
      headers.push(
        ...this.#buildStandardHeaders(keys, identity?.id ?? `test_${randomUUID()}`, timestamp, body),
      )
    return headers
  }

  #buildStandardHeaders(keys: SigningKeys[], id: string, timestamp: number, body: Buffer): string[] {
    const prefix = buildStandardPrefix(id, timestamp)
    const symmetric = keys.flatMap(({ standard: key }) =>
      key ? formatStandard('v1', computeHmac(key, prefix, body, 'base64')) : [],
    )
    const asymmetric = keys.flatMap(({ ed25519: key }) =>
      key
        ? formatStandard(
            'v1a',
            sign(null, Buffer.concat([Buffer.from(prefix), body]), key).toString('base64'),
          )
        : [],
    )
    const toHeaders = (names: StandardHeaderNames, signatures: string[]): string[] =>
      signatures.length === 0
        ? []
        : [names.id, id, names.timestamp, String(timestamp), names.signature, signatures.join(' ')]
    return [
      ...toHeaders(
        STANDARD_HEADERS,
        this.#schemes.includes('standard') ? [...symmetric, ...asymmetric] : asymmetric,
      ),
      ...toHeaders(SVIX_HEADERS, this.#schemes.includes('svix') ? symmetric : []),
    ]
  }
}
