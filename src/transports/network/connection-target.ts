import { hash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { createSecureContext, rootCertificates, type SecureContext } from 'node:tls'
import type { TlsSettings } from '../../domain/endpoint.ts'
import { parseOrigin } from './address-policy.ts'
import type { ConnectionTarget } from './dial.ts'

/** Node omits NODE_EXTRA_CA_CERTS from `rootCertificates`, and from any context that has a `ca` option. */
function readExtraCaCertificates(): string[] {
  const path = process.env.NODE_EXTRA_CA_CERTS
  try {
    return path ? [readFileSync(path, 'utf8')] : []
  } catch {
    // Node logs a warning about an unreadable file at startup, and also continues without it.
    return []
  }
}

const extraCaCertificates = readExtraCaCertificates()
let sharedContext: SecureContext | undefined

/** `tls.ca` replaces the public CAs, unless `includePublicCas` is true. */
export function createConnectionTarget(
  url: URL,
  tls: TlsSettings | null,
  includePublicCas = false,
): ConnectionTarget {
  let endpointContext: SecureContext | undefined
  return {
    ...parseOrigin(url),
    origin: new URL(url.origin),
    key: tls ? `${url.origin} ${hash('sha256', JSON.stringify([tls, includePublicCas]))}` : url.origin,
    getSecureContext() {
      if (!tls) {
        sharedContext ??= createSecureContext()
        return sharedContext
      }
      endpointContext ??= createSecureContext({
        ...tls,
        // By default, OpenSSL trusts a certificate in `ca` only if it is a self-signed root.
        allowPartialTrustChain: Boolean(tls.ca),
        ...(includePublicCas && tls.ca && { ca: [tls.ca, ...rootCertificates, ...extraCaCertificates] }),
      })
      return endpointContext
    },
  }
}
