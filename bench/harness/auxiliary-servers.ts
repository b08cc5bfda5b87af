/** The servers that some features need, besides the receiver. */
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { createServer, type RequestListener } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { ensureSystemProgram } from '../../scripts/system-program.mjs'
import { findFreePort } from '../../test/support/free-port.ts'
import { createTemporaryDirectory, registerCleanup } from './cleanup.ts'
import { spawnSubprocess, waitUntilListening } from './subprocess.ts'

/** Listens on a new loopback port, and returns the origin. */
export async function startHttpServer(listener: RequestListener): Promise<string> {
  const server = createServer(listener)
  await once(server.listen(0, '127.0.0.1'), 'listening')
  registerCleanup(() => server.close())
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`
}

/** Starts an OAuth2 token server, and returns its token URL. */
export async function startTokenServer(): Promise<string> {
  const origin = await startHttpServer((_request, response) => {
    response.setHeader('content-type', 'application/json')
    response.end(JSON.stringify({ access_token: 'bench', token_type: 'Bearer', expires_in: 3600 }))
  })
  return `${origin}/token`
}

export async function startProxy(): Promise<string> {
  const port = await findFreePort()
  const configFile = join(createTemporaryDirectory(), 'tinyproxy.conf')
  writeFileSync(
    configFile,
    `Listen 127.0.0.1\nPort ${port}\nMaxClients 1000\nTimeout 600\nLogLevel Critical\n`,
  )
  await waitUntilListening(spawnSubprocess(ensureSystemProgram('tinyproxy'), ['-d', '-c', configFile]), port)
  return `http://127.0.0.1:${port}`
}
