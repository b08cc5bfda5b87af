import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import https from 'node:https'
import { createServer } from 'node:net'
import { dirname, join } from 'node:path'
import type { TLSSocket } from 'node:tls'
import { beforeEach, describe, expect, test } from 'vitest'
import { ensureSystemProgram } from '../../../scripts/system-program.mjs'
import type { TlsSettings } from '../../../src/domain/endpoint.ts'
import { createCertificateAuthority } from '../../support/certificates.ts'
import { createEndpointFixture, createSender, matchFailure, SUCCESS, startListening } from '../fixtures.ts'

let serverIdentity: TlsSettings
let trustedCa: TlsSettings
let authority: ReturnType<typeof createCertificateAuthority>

beforeEach(() => {
  authority = createCertificateAuthority()
  serverIdentity = authority.issueCertificate('DNS:web.test')
  trustedCa = { ca: authority.ca }
})

/** Issues a certificate for web.test from an intermediate CA, which `authority` signs. */
function issueFromIntermediateCa() {
  const cwd = dirname(authority.caFile)
  function issueCertificate(name: string, issuerFile: string, extension: string) {
    const args = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=${name} -keyout ${name}.key -out ${name}.pem -addext ${extension}`
    const issuerArgs = ['-CA', issuerFile, '-CAkey', issuerFile.replace(/pem$/, 'key')]
    execFileSync(ensureSystemProgram('openssl'), [...args.split(' '), ...issuerArgs], { cwd, stdio: 'pipe' })
    const [cert, key] = ['pem', 'key'].map((suffix) => readFileSync(join(cwd, `${name}.${suffix}`), 'utf8'))
    return { cert, key }
  }
  const intermediateCa = issueCertificate('intermediate', authority.caFile, 'basicConstraints=CA:TRUE').cert
  return { intermediateCa, ...issueCertificate('leaf', 'intermediate.pem', 'subjectAltName=DNS:web.test') }
}

const UNTRUSTED = matchFailure('tls', 'certificate_untrusted', 'not trusted')

describe.each([
  ['TLSv1.2', 'tls_handshake_rejected'],
  ['TLSv1.3', 'client_certificate_required'],
] as const)('%s', (maxVersion, missingCertificateReason) => {
  async function startTlsServer(
    options: https.ServerOptions = {},
    handleRequest: Parameters<typeof https.createServer>[1] = (_, response) => response.end(),
  ) {
    const { port, sockets } = await startListening(
      https.createServer({ ...serverIdentity, maxVersion, ...options }, handleRequest),
    )
    const { sendRequest } = createSender()
    return {
      sockets,
      sendRequest: (tls: TlsSettings | null, host = 'web.test') =>
        sendRequest(createEndpointFixture(`https://${host}:${port}/`, { tls })),
    }
  }

  test('a private CA is trusted only by its endpoint, and only for the certified host name', async () => {
    const { sendRequest } = await startTlsServer({}, (request, response) =>
      response.end(`${(request.socket as TLSSocket).servername}`),
    )
    expect((await sendRequest(trustedCa)).response_body).toBe('web.test')
    expect(await sendRequest(null)).toMatchObject(UNTRUSTED)
    expect(await sendRequest({ ca: createCertificateAuthority().ca })).toMatchObject(UNTRUSTED)
    for (const host of ['other.test', 'other.test', '127.0.0.1'])
      expect(await sendRequest(trustedCa, host)).toMatchObject(
        matchFailure('tls', 'certificate_host_mismatch', 'another host name'),
      )
  })

  test('an intermediate CA is trusted without its root, and only for the certificates that it issued', async () => {
    const { intermediateCa: ca, cert, key } = issueFromIntermediateCa()
    for (const chain of [cert, cert + ca, cert + ca + authority.ca]) {
      const { sendRequest } = await startTlsServer({ cert: chain, key })
      expect(await sendRequest({ ca })).toMatchObject(SUCCESS)
      expect(await sendRequest({ ca }, 'other.test')).toMatchObject({
        error_reason: 'certificate_host_mismatch',
      })
    }
    expect(await (await startTlsServer()).sendRequest({ ca })).toMatchObject(UNTRUSTED)
  })

  test('a chain with an untrusted root is certificate_self_signed', async () => {
    const { sendRequest } = await startTlsServer({ cert: serverIdentity.cert + authority.ca })
    expect(await sendRequest(null)).toMatchObject(
      matchFailure('tls', 'certificate_self_signed', 'self-signed'),
    )
  })

  test('a client certificate is never used for another endpoint', async () => {
    const clientIdentity = authority.issueCertificate('DNS:client.test')
    const { sendRequest } = await startTlsServer({ requestCert: true, ...trustedCa })
    expect(await sendRequest({ ...trustedCa, ...clientIdentity })).toMatchObject(SUCCESS)
    expect(await sendRequest(trustedCa)).toMatchObject(
      matchFailure('tls', missingCertificateReason, 'client certificate'),
    )
    expect(
      await sendRequest({ ...trustedCa, cert: clientIdentity.cert, key: serverIdentity.key }),
    ).toMatchObject(matchFailure('tls', 'tls_handshake_failed', 'KEY_VALUES_MISMATCH'))
  })

  test('a new connection resumes the last session', async () => {
    const { sendRequest } = await startTlsServer({}, (request, response) =>
      response.setHeader('Connection', 'close').end(`${(request.socket as TLSSocket).isSessionReused()}`),
    )
    expect((await sendRequest(trustedCa)).response_body).toBe('false')
    expect((await sendRequest(trustedCa)).response_body).toBe('true')
  })

  test('a connection closed as it is reused is replaced, and a new one is not', async () => {
    let requestCount = 0
    const { sendRequest, sockets } = await startTlsServer({}, (request, response) =>
      [1, 3].includes(++requestCount) ? request.socket.end() : response.end(),
    )
    expect(await sendRequest(trustedCa)).toMatchObject(
      matchFailure('connection', 'connection_closed', 'closed'),
    )
    expect([await sendRequest(trustedCa), await sendRequest(trustedCa)]).toMatchObject([SUCCESS, SUCCESS])
    expect(sockets).toHaveLength(3)
  })
})

test.each([
  ['HTTP/1.1 400 Bad Request\r\n\r\n', 'tls_not_supported', 'does not support TLS'],
  ['', 'tls_handshake_interrupted', 'during the TLS handshake'],
])('the response %j to a handshake is %s', async (bytes, reason, detail) => {
  const { port } = await startListening(
    createServer((socket) => socket.once('data', () => socket.end(bytes))),
  )
  expect(await createSender().sendRequest(`https://127.0.0.1:${port}/`)).toMatchObject(
    matchFailure('tls', reason, detail),
  )
})
