import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { ensureSystemProgram } from '../../scripts/system-program.mjs'
import { findFreePort } from './free-port.ts'
import { startPostgres } from './postgres-server.ts'

/** Runs once before the `pgbouncer` project, whose tests then reach PostgreSQL only through it. */
export default async function setUpPgBouncer(project) {
  const programPath = ensureSystemProgram('pgbouncer')
  const server = await startPostgres({ max_connections: 300, fsync: 'off' })
  const port = await findFreePort()
  const configFile = join(dirname(server.data), 'pgbouncer.ini')
  // Connections are used round-robin and reset after each transaction, so no code can rely on session state.
  writeFileSync(
    configFile,
    `[databases]
* = host=127.0.0.1 port=${server.port} user=postgres
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 5
max_client_conn = 500
server_round_robin = 1
server_reset_query_always = 1
server_idle_timeout = 2
log_connections = 0
log_disconnections = 0
`,
  )
  // PgBouncer does not run as root.
  const runAsOwnerArgs = process.getuid?.() === 0 ? ['--user', 'postgres'] : []
  const pgBouncer = spawn(programPath, [...runAsOwnerArgs, configFile], {
    stdio: ['ignore', 'ignore', 'pipe'],
  })
  const exited = once(pgBouncer, 'close')
  await new Promise((resolve, reject) => {
    let recentOutput = ''
    pgBouncer.stderr.on('data', (text) => {
      recentOutput = (recentOutput + text).slice(-2000)
      if (recentOutput.includes('process up')) resolve(undefined)
    })
    exited.then(() => reject(new Error(`PgBouncer did not start:\n${recentOutput}`)), reject)
  }).catch((error) => {
    server.close()
    throw error
  })

  project.provide('postgresUrl', Object.assign(new URL(server.url), { port }).href)
  return async () => {
    pgBouncer.kill('SIGKILL')
    await exited
    server.close()
  }
}
