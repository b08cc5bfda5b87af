import { execFileSync } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { ensureSystemProgram } from '../../scripts/system-program.mjs'
import { createTemporaryDirectory } from './engines.ts'

/** Creates a private CA for one test. Its certificates are valid for two days. */
export function createCertificateAuthority() {
  const cwd = createTemporaryDirectory()
  const opensslPath = ensureSystemProgram('openssl')

  function createCertificate(name: string, extraArgs = '') {
    const defaultArgs = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=${name}`
    const args = `${defaultArgs} -keyout ${name}.key -out ${name}.pem ${extraArgs}`
    execFileSync(opensslPath, args.trim().split(' '), { cwd, stdio: 'pipe' })
    const readPemFile = (extension: string) => readFileSync(join(cwd, `${name}.${extension}`), 'utf8')
    return { cert: readPemFile('pem'), key: readPemFile('key') }
  }

  const name = randomUUID()
  return {
    ca: createCertificate(name).cert,
    /** For NODE_EXTRA_CA_CERTS. */
    caFile: join(cwd, `${name}.pem`),
    /** Issues a server or client certificate. `subjectAltNames` is like `IP:127.0.0.1,DNS:receiver.test`. */
    issueCertificate: (subjectAltNames = 'IP:127.0.0.1') =>
      createCertificate(
        randomUUID(),
        `-CA ${name}.pem -CAkey ${name}.key -addext basicConstraints=CA:FALSE -addext subjectAltName=${subjectAltNames}`,
      ),
  }
}
