import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { ensureSystemProgram } from '../../scripts/system-program.mjs'
import { createTemporaryDirectory } from './cleanup.ts'

export interface Certificate {
  cert: string
  key: string
  certificatePath: string
}

/** Creates a self-signed certificate for 127.0.0.1. */
export function createCertificate(): Certificate {
  const cwd = createTemporaryDirectory()
  const args =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=bench ' +
    '-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem'
  execFileSync(ensureSystemProgram('openssl'), args.split(' '), { cwd, stdio: 'pipe' })
  const certificatePath = join(cwd, 'cert.pem')
  return {
    certificatePath,
    cert: readFileSync(certificatePath, 'utf8'),
    key: readFileSync(join(cwd, 'key.pem'), 'utf8'),
  }
}
