import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { ADMIN_KEY } from '../support/api.ts'
import { startServerProcess } from '../support/command.ts'
import { createEmptyStorage, ENCRYPTION_KEY, ENGINES, runQuery } from '../support/engines.ts'
import { startReceiver } from '../support/receiver.ts'

/** Reads every byte of the data directory, including the write-ahead log, or every value in PostgreSQL. */
async function readStoredBytes({ dataDir, databaseUrl }) {
  if (dataDir) return Buffer.concat(readdirSync(dataDir).map((name) => readFileSync(join(dataDir, name))))
  const tables = await runQuery(databaseUrl, 'SELECT relid::regclass AS name FROM pg_stat_user_tables')
  const contents = await runQuery(
    databaseUrl,
    tables.rows.map(({ name }) => `SELECT * FROM ${name}`).join(';'),
  )
  const values = contents.flatMap(({ rows }) => rows.flatMap(Object.values))
  return Buffer.concat(
    values.map((value) => (Buffer.isBuffer(value) ? value : Buffer.from(JSON.stringify(value)))),
  )
}

function listEncodings(secret) {
  const bytes = Buffer.from(secret)
  const decoded = /^[\da-f]+$/.test(secret) ? [Buffer.from(secret, 'hex')] : []
  return [bytes, bytes.toString('base64'), bytes.toString('hex'), ...decoded]
}

test.for(ENGINES)('on %s, no secret is in the stored data, the logs or a later response', async (engine) => {
  const storage = { ...(await createEmptyStorage(engine)), encryptionKey: ENCRYPTION_KEY }
  const lacre = await startServerProcess({
    ...storage,
    logLevel: 'debug',
    retrySchedule: 'none',
    disableAfter: '100ms',
  })
  const receiver = await startReceiver(() => 500)
  const [password, headerValue, importedSecret] = [
    'the-url-password',
    'the-header-value',
    'the-imported-signing-secret',
  ]
  const settings = {
    url: receiver.url.replace('//', `//user:${password}@`),
    headers: { 'X-Token': headerValue },
    secret: importedSecret,
    description: 'a-plain-description',
  }
  const { secret, ...endpoint } = await lacre.createEndpoint(settings)
  const path = `/v1/webhook_endpoints/${endpoint.id}`
  const rotation = await lacre.requestJson('POST', `${path}/rotate_secret`)
  const { key } = await lacre.requestJson('POST', '/v1/api_keys', { role: 'publish' })
  const link = await lacre.requestJson('POST', '/v1/tenants/default/portal_links')

  const responses = [endpoint, await lacre.requestJson('POST', `${path}/test`)]
  responses.push(
    await lacre.waitForDelivery((await lacre.authenticateWith(key).publishEvent()).id, { status: 'failed' }),
  )
  responses.push(await lacre.waitForResource(path, { status: 'disabled' }))
  for (const listPath of [
    'webhook_endpoints',
    'notifications',
    'audit',
    'api_keys',
    'tenants/default/portal_links',
  ])
    responses.push(await lacre.requestJson('GET', `/v1/${listPath}`))
  for (const invalidBody of [
    { ...settings, url: settings.url.replace('127.0.0.1', '127.0.0.2') },
    { ...settings, url: settings.url.replace('http', 'ftp') },
    { ...settings, headers: { 'X-Token': `${headerValue}\n` } },
    { ...settings, secret: `${importedSecret} ` },
    `${JSON.stringify(settings)},`,
  ]) {
    const { status, body } = await lacre.sendRequest('POST', '/v1/webhook_endpoints', invalidBody)
    expect([400, 422]).toContain(status)
    responses.push(body)
  }
  responses.push((await lacre.authenticateWith(`${key}x`).sendRequest('GET', `/v1/events?key=${key}`)).body)

  const { stdout, stderr } = await lacre.kill()
  const contentsByLocation = {
    data: await readStoredBytes(storage),
    logs: stdout + stderr,
    responses: JSON.stringify(responses),
  }
  expect(contentsByLocation.data.includes(settings.description)).toBe(true)
  expect(contentsByLocation.logs).toContain(endpoint.id)
  const token = /token=(\w+)/.exec(link.url)[1]
  const secrets = [
    password,
    `user:${password}`,
    headerValue,
    importedSecret,
    rotation.secret,
    key,
    token,
    ADMIN_KEY,
    ENCRYPTION_KEY,
  ]
  for (const [location, content] of Object.entries(contentsByLocation)) {
    const leakedSecrets = secrets.filter((secretValue) =>
      listEncodings(secretValue).some((encoding) => Buffer.from(content).includes(encoding)),
    )
    expect(leakedSecrets, location).toEqual([])
  }
})
