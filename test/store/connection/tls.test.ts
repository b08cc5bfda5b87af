import { chownSync, renameSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { createCertificateAuthority } from '../../support/certificates.ts'
import { runCommand, startServerProcess, toEnvironment } from '../../support/command.ts'
import { ENCRYPTION_KEY, runQuery } from '../../support/engines.ts'
import { startLacre } from '../../support/lacre.ts'
import { startPostgres } from '../../support/postgres-server.ts'
import { matchStartFailure } from '../../support/start-failure.ts'

/** Starts a server that accepts only TLS, with a certificate of a private CA. */
async function startTlsPostgres(subjectAltNames?: string) {
  const server = await startPostgres()
  onTestFinished(server.close)
  const { caFile, issueCertificate } = createCertificateAuthority()
  const { cert, key } = issueCertificate(subjectAltNames)
  const { uid, gid } = statSync(server.data)
  const files = {
    'server.crt': cert,
    'server.key': key,
    'postgresql.auto.conf': 'ssl = on',
    'pg_hba.conf': 'hostssl all all 127.0.0.1/32 trust',
  }
  server.stop()
  for (const [name, content] of Object.entries(files)) {
    writeFileSync(join(server.data, name), content, { mode: 0o600 })
    chownSync(join(server.data, name), uid, gid)
  }
  server.start()
  const createSettings = (query: string) => ({
    databaseUrl: `${server.url}?${query}`,
    encryptionKey: ENCRYPTION_KEY,
  })
  return {
    caFile,
    createSettings,
    startNode: (query: string) => startLacre('PostgreSQL', createSettings(query)),
  }
}

test('a private CA is rejected with one line that names sslrootcert, and both remedies work', async () => {
  const { caFile, createSettings, startNode } = await startTlsPostgres()
  const env = toEnvironment({ port: 0, ...createSettings('sslmode=require') })
  const result = await runCommand(['serve'], { env })
  expect(result).toEqual(matchStartFailure('set sslrootcert'))
  expect(result.stderr).toContain('uselibpqcompat=true&sslmode=require')
  const otherCaFile = createCertificateAuthority().caFile
  for (const query of [
    'sslmode=prefer',
    'sslmode=verify-ca',
    'sslmode=verify-full',
    `sslmode=require&sslrootcert=${otherCaFile}`,
  ])
    await expect(startNode(query)).rejects.toThrow('set sslrootcert')

  for (const query of [`sslmode=require&sslrootcert=${caFile}`, 'uselibpqcompat=true&sslmode=require']) {
    const lacre = await startNode(query)
    const { id } = await lacre.publishEvent()
    expect((await lacre.requestJson('GET', '/v1/events')).data[0].id).toBe(id)
  }
})

test("a certificate for another host is rejected, and the error's remedy works", async () => {
  const { caFile, startNode } = await startTlsPostgres('DNS:database.test')
  const remedy = 'uselibpqcompat=true&sslmode=verify-ca'
  await expect(startNode(`sslmode=require&sslrootcert=${caFile}`)).rejects.toThrow(remedy)
  await (await startNode(`${remedy}&sslrootcert=${caFile}`)).publishEvent()
})

test('a missing sslrootcert file prevents a start, and makes a running node unready until it is back', async () => {
  const { caFile, createSettings, startNode } = await startTlsPostgres()
  const query = `sslrootcert=${caFile}`
  const lacre = await startServerProcess(createSettings(query))
  const getReadiness = async () => (await lacre.sendRequest('GET', '/readyz')).status
  const runAdminQuery = (text: string) => runQuery(createSettings('sslmode=no-verify').databaseUrl, text)
  const countListeners = async () =>
    (await runAdminQuery(`SELECT FROM pg_stat_activity WHERE query LIKE 'LISTEN%'`)).rowCount
  await expect.poll(countListeners).toBe(1)

  renameSync(caFile, `${caFile}.moved`)
  await expect(startNode(query)).rejects.toThrow('cannot read the file of sslrootcert')
  await runAdminQuery(
    `SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE application_name = 'lacre'`,
  )
  await expect.poll(getReadiness).toBe(503)
  renameSync(`${caFile}.moved`, caFile)
  await expect.poll(getReadiness).toBe(200)
  await expect.poll(countListeners).toBe(1)
})
