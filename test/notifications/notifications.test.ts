import { describe, expect, test } from 'vitest'
import { constructEvent } from '../../src/sdk/index.ts'
import { createCertificateAuthority } from '../support/certificates.ts'
import { startServerProcess } from '../support/command.ts'
import { createRange, getEndpointPath, getReceivedData } from '../support/endpoint-helpers.ts'
import { createEmptyStorage, ENGINES, runQuery } from '../support/engines.ts'
import { findFreePort } from '../support/free-port.ts'
import { startLacre } from '../support/lacre.ts'
import { startReceiver } from '../support/receiver.ts'
import { startMailServer } from './mail-server.ts'

const OPERATOR_TENANT = 'lacre:operator'
const DAY_MS = 86_400_000
const createMailSettings = (address) => ({
  smtpUrl: `smtp://${address}`,
  smtpFrom: 'hooks@routa.test',
  brandName: 'Routa',
})
const setContacts = (lacre, tenant, ...emails) =>
  lacre.requestJson('PATCH', `/v1/tenants/${tenant}`, { contacts: emails.map((email) => ({ email })) })
const createSmtpError = (responseCode) => Object.assign(new Error('No'), { responseCode })

/** Creates an endpoint with one delivery that has exhausted its retry schedule. */
async function createFailingEndpoint(lacre, tenant, { path = '', status = 500, ...settings } = {}) {
  const { url } = await startReceiver(() => status)
  const endpoint = await lacre.createEndpoint({ url: url + path, tenant, retry_schedule: [], ...settings })
  await lacre.waitForDelivery((await lacre.publishEvent({ tenant })).id, { status: 'failed' })
  return endpoint
}

const waitForLog = (lacre, message) =>
  expect
    .poll(() => lacre.logs)
    .toContainEqual(expect.objectContaining({ message: expect.stringMatching(message) }))

/** Advances the clock in steps until `promise` settles, since a retry is stored shortly after the failure. */
async function advanceClockUntil(lacre, promise) {
  const timer = setInterval(() => lacre.clock.advanceTime(20_000), 100)
  return promise.finally(() => clearInterval(timer))
}

describe.each(ENGINES)('on %s', (engine) => {
  test("the operator's endpoint gets both notifications, signed and retried, and no tenant does", async () => {
    const lacre = await startLacre(engine)
    const operatorReceiver = await startReceiver(() => (operatorReceiver.requests.length === 1 ? 503 : 200))
    const otherTenantReceiver = await startReceiver()
    const { secret } = await lacre.createEndpoint({
      url: operatorReceiver.url,
      tenant: OPERATOR_TENANT,
      retry_schedule: [0],
    })
    await lacre.createEndpoint({ url: otherTenantReceiver.url, tenant: 'other' })
    // A catalogue schema with the same type name does not apply to notifications.
    await lacre.requestJson('PUT', '/v1/event_types/endpoint.failing', { schema: { type: 'string' } })
    const endpoint = await createFailingEndpoint(lacre, 'acme', { path: '/hooks?token=hunter2' })

    const [first, second] = await operatorReceiver.waitForRequests(2)
    const [notification] = (await lacre.requestJson('GET', '/v1/notifications')).data
    expect(second.body).toBe(first.body)
    expect(await constructEvent(second.bytes, second.headers['lacre-signature'], secret)).toMatchObject({
      type: 'endpoint.failing',
      timestamp: notification.created_at,
      data: {
        notification_id: notification.id,
        tenant: 'acme',
        endpoint_id: endpoint.id,
        endpoint_url: endpoint.url.split('?')[0],
        failing_since: (await lacre.requestJson('GET', getEndpointPath(endpoint))).failing_since,
      },
    })

    await lacre.waitForDelivery(JSON.parse(first.body).id, { status: 'succeeded' })
    lacre.clock.advanceTime(5 * DAY_MS)
    expect(JSON.parse((await operatorReceiver.waitForRequests(3))[2].body)).toMatchObject({
      type: 'endpoint.disabled',
      data: { endpoint_id: endpoint.id, disabled_reason: 'failing' },
    })
    const { key } = await lacre.requestJson('POST', '/v1/api_keys', { role: 'manager', tenant: 'other' })
    for (const resource of ['events', 'deliveries', 'notifications'])
      expect((await lacre.authenticateWith(key).requestJson('GET', `/v1/${resource}`)).data).toEqual([])
    expect(otherTenantReceiver.requests).toEqual([])
  })

  test("nobody can publish to the operator's tenant, or get a key for it", async () => {
    const lacre = await startLacre(engine)
    const event = { tenant: OPERATOR_TENANT, type: 'endpoint.disabled', data: {} }
    for (const [path, body] of [
      ['/v1/events', event],
      ['/v1/events/batch', { events: [event] }],
      ['/v1/api_keys', { role: 'viewer', tenant: OPERATOR_TENANT }],
      [`/v1/tenants/${OPERATOR_TENANT}/portal_links`, {}],
    ])
      expect(await lacre.sendRequest('POST', path, body)).toMatchObject({
        status: 422,
        text: expect.stringContaining('reserved'),
      })
    const { key } = await lacre.requestJson('POST', '/v1/api_keys', { role: 'manager', tenant: 'acme' })
    const response = await lacre
      .authenticateWith(key)
      .sendRequest('POST', '/v1/webhook_endpoints', { kind: 'pull', tenant: OPERATOR_TENANT })
    expect(response.status).toBe(403)
  })

  test("a failing operator's endpoint is reported by email, and produces no webhook", async () => {
    const mailServer = await startMailServer()
    const lacre = await startLacre(engine, createMailSettings(mailServer.address))
    const [failingReceiver, healthyReceiver] = [await startReceiver(() => 500), await startReceiver()]
    for (const { url } of [failingReceiver, healthyReceiver])
      await lacre.createEndpoint({ url, tenant: OPERATOR_TENANT, retry_schedule: [] })
    await setContacts(lacre, OPERATOR_TENANT, 'oncall@routa.test')
    await createFailingEndpoint(lacre, 'acme')
    expect(await mailServer.waitForEmails()).toMatchObject([{ recipients: ['oncall@routa.test'] }])

    await createFailingEndpoint(lacre, 'later')
    expect(getReceivedData(await healthyReceiver.waitForRequests(2))).toMatchObject([
      { tenant: 'acme' },
      { tenant: 'later' },
    ])
    expect((await lacre.requestJson('GET', `/v1/events?tenant=${OPERATOR_TENANT}`)).data).toHaveLength(2)
  })

  test('each contact gets a plain email in their language, with no token in it', async () => {
    const mailServer = await startMailServer()
    const lacre = await startLacre(engine, createMailSettings(mailServer.address))
    await lacre.requestJson('PATCH', '/v1/tenants/acme', {
      name: '<b>Açaí</b> & Cia',
      contacts: [
        { email: 'ana@acme.test', locale: 'pt-BR' },
        { email: 'bo@acme.test' },
        { email: 'Bo@Acme.test' },
      ],
    })
    await setContacts(lacre, 'other', 'nobody@other.test')
    const { id, url } = await createFailingEndpoint(lacre, 'acme', {
      path: '/hooks/hunter2hunter2hunter2hunter2?token=hunter2',
      description: 'ERP\r\n.\r\nBcc: x@y.test',
    })
    await mailServer.waitForEmails(2)
    lacre.clock.advanceTime(5 * DAY_MS)
    await mailServer.waitForEmails(4)

    const { host } = new URL(url)
    const getEmailsTo = (address) =>
      mailServer.emails.filter(({ recipients }) => String(recipients) === address)
    expect(getEmailsTo('ana@acme.test').map(({ subject }) => subject)).toEqual([
      `Routa: os webhooks para ${host} estão falhando`,
      `Routa: os webhooks para ${host} foram desativados`,
    ])
    expect(getEmailsTo('bo@acme.test').map(({ subject }) => subject)).toEqual([
      `Routa: webhooks to ${host} are failing`,
      `Routa: webhooks to ${host} have been disabled`,
    ])
    expect(getEmailsTo('ana@acme.test')[0].text).toContain('Se as falhas durarem 5 dias')
    expect(getEmailsTo('bo@acme.test')[1].text).toContain('kept failing for 5 days')
    for (const { text, html, from } of mailServer.emails) {
      expect({ html, from }).toEqual({
        html: undefined,
        from: { name: 'Routa', address: 'hooks@routa.test' },
      })
      for (const part of [': <b>Açaí</b> & Cia\n', ': ERP . Bcc: x@y.test\n', `${host}/hooks/***\n`, id])
        expect(text).toContain(part)
      expect(text).not.toContain('hunter2')
    }
    expect(mailServer.emails).toHaveLength(4)
  })

  test('a mail server that is down blocks no webhook, and gets the email after a restart', async () => {
    const port = await findFreePort()
    const firstNode = await startLacre(engine, {
      ...createMailSettings(`127.0.0.1:${port}`),
      retention: '1s',
    })
    const operatorReceiver = await startReceiver()
    await firstNode.createEndpoint({ url: operatorReceiver.url, tenant: OPERATOR_TENANT })
    await setContacts(firstNode, 'acme', 'ana@acme.test')
    await firstNode.createEndpoint({
      url: (await startReceiver(() => 410)).url,
      tenant: 'acme',
      schemes: ['standard'],
    })
    await firstNode.publishEvent({ tenant: 'acme' })
    await operatorReceiver.waitForRequests()
    await waitForLog(firstNode, /Cannot send an email/)
    await firstNode.waitForResource('/v1/notifications', { data: [] })
    await firstNode.close()

    const mailServer = await startMailServer({ port })
    const secondNode = await startLacre(engine, {
      ...firstNode.data,
      ...createMailSettings(mailServer.address),
    })
    const [{ text }] = await advanceClockUntil(secondNode, mailServer.waitForEmails())
    expect(text).toContain('no longer exists (HTTP 410)')
  })

  test('a mailbox that hangs, is full or is unknown blocks no other, and only the email to the unknown one is discarded', async () => {
    const attemptedRecipients = []
    const mailServer = await startMailServer({
      onRcptTo({ address }, _, callback) {
        const isFirstAttempt = !attemptedRecipients.includes(address)
        attemptedRecipients.push(address)
        if (address.startsWith('slow') && isFirstAttempt) return
        callback(
          address.startsWith('unknown')
            ? createSmtpError(550)
            : address.startsWith('full') && isFirstAttempt
              ? createSmtpError(452)
              : null,
        )
      },
    })
    const lacre = await startLacre(engine, createMailSettings(mailServer.address))
    await setContacts(lacre, 'slow', 'slow@slow.test')
    await setContacts(lacre, 'acme', 'unknown@acme.test', 'full@acme.test', 'well@acme.test')
    await createFailingEndpoint(lacre, 'slow')
    await expect.poll(() => attemptedRecipients).toEqual(['slow@slow.test'])
    await createFailingEndpoint(lacre, 'acme')
    expect(await mailServer.waitForEmails()).toMatchObject([{ recipients: ['well@acme.test'] }])
    await waitForLog(lacre, /rejected an email/)

    await advanceClockUntil(lacre, mailServer.waitForEmails(3))
    expect(mailServer.emails.flatMap(({ recipients }) => recipients).sort()).toEqual([
      'full@acme.test',
      'slow@slow.test',
      'well@acme.test',
    ])
    expect(attemptedRecipients.filter((address) => address.startsWith('unknown'))).toHaveLength(1)
  })

  test('an email is retried if the server rejects its sender at RCPT TO', async () => {
    let isSenderAllowed = false
    const senderError = Object.assign(createSmtpError(553), { message: '5.7.1 Not owned by user' })
    const mailServer = await startMailServer({
      onRcptTo: (_address, _session, callback) => callback(isSenderAllowed ? null : senderError),
    })
    const lacre = await startLacre(engine, createMailSettings(mailServer.address))
    await setContacts(lacre, 'acme', 'ana@acme.test')
    await createFailingEndpoint(lacre, 'acme')
    await waitForLog(lacre, /will try again/)
    isSenderAllowed = true
    expect(await advanceClockUntil(lacre, mailServer.waitForEmails())).toMatchObject([
      { recipients: ['ana@acme.test'] },
    ])
  })

  test('an email is discarded after three days', async () => {
    const lacre = await startLacre(engine, createMailSettings(`127.0.0.1:${await findFreePort()}`))
    await setContacts(lacre, 'acme', 'ana@acme.test')
    await createFailingEndpoint(lacre, 'acme')
    lacre.clock.advanceTime(3 * DAY_MS + 1000)
    await waitForLog(lacre, /Discarded emails/)
  })
})

test('with three nodes, each webhook and each email is sent once', async () => {
  const mailServer = await startMailServer()
  const settings = { ...(await createEmptyStorage('PostgreSQL')), ...createMailSettings(mailServer.address) }
  const nodes = await Promise.all(createRange(3).map(() => startLacre('PostgreSQL', settings)))
  const operatorReceiver = await startReceiver()
  await nodes[0].createEndpoint({ url: operatorReceiver.url, tenant: OPERATOR_TENANT })
  await Promise.all(
    createRange(9).map(async (index) => {
      await setContacts(nodes[index % 3], `t${index}`, `a@t${index}.test`, `b@t${index}.test`)
      await createFailingEndpoint(nodes[index % 3], `t${index}`)
    }),
  )
  await Promise.all([mailServer.waitForEmails(18), operatorReceiver.waitForRequests(9)])
  await Promise.all(nodes.map((node) => node.close()))
  expect((await runQuery(settings.databaseUrl, 'SELECT * FROM lacre.notification_messages')).rows).toEqual([])
  expect(new Set(mailServer.emails.flatMap(({ recipients }) => recipients)).size).toBe(18)
  expect(new Set(getReceivedData(operatorReceiver.requests).map(({ tenant }) => tenant)).size).toBe(9)
  expect([mailServer.emails.length, operatorReceiver.requests.length]).toEqual([18, 9])
})

describe('a mail server with a password', () => {
  const logins = []
  const onAuth = ({ username, password }, _, callback) => {
    logins.push(username)
    callback(null, { user: `${username} ${password}` })
  }

  test.each(['smtp', 'smtps'])('receives it over TLS by %s://', async (scheme) => {
    const { caFile, issueCertificate } = createCertificateAuthority()
    const tls = { ...issueCertificate('IP:127.0.0.2'), secure: scheme === 'smtps' }
    const mailServer = await startMailServer({ host: '127.0.0.2', onAuth, ...tls })
    const smtp = {
      smtpUrl: `${scheme}://me%40routa.test:p%2Fss@${mailServer.address}`,
      smtpFrom: 'Avisos <a@routa.test>',
    }
    const lacre = await startServerProcess(
      { ...(await createEmptyStorage('SQLite')), ...smtp },
      { env: { NODE_EXTRA_CA_CERTS: caFile } },
    )
    await setContacts(lacre, 'acme', 'ana@acme.test')
    await createFailingEndpoint(lacre, 'acme')
    expect(await mailServer.waitForEmails()).toMatchObject([
      { secure: true, user: 'me@routa.test p/ss', from: { name: 'Avisos' } },
    ])
  })

  test.each([
    ['offers no TLS', () => ({ disabledCommands: ['STARTTLS'], allowInsecureAuth: true })],
    ['is not trusted', () => createCertificateAuthority().issueCertificate('IP:127.0.0.2')],
  ])('never receives it if it %s', async (_, getOptions) => {
    const mailServer = await startMailServer({ host: '127.0.0.2', onAuth, ...getOptions() })
    const lacre = await startLacre('SQLite', createMailSettings(`careful:hunter2@${mailServer.address}`))
    await setContacts(lacre, 'acme', 'ana@acme.test')
    await createFailingEndpoint(lacre, 'acme')
    await waitForLog(lacre, /Cannot send an email/)
    expect(logins).not.toContain('careful')
    expect(JSON.stringify(lacre.logs)).not.toContain('hunter2')
  })
})

test('a mail server that hangs does not block shutdown', async () => {
  let isConnected = false
  const mailServer = await startMailServer({
    onRcptTo() {
      isConnected = true
    },
  })
  const lacre = await startServerProcess({
    ...(await createEmptyStorage('SQLite')),
    ...createMailSettings(mailServer.address),
  })
  await setContacts(lacre, 'acme', 'ana@acme.test')
  await createFailingEndpoint(lacre, 'acme')
  await expect.poll(() => isConnected).toBe(true)
  expect(await lacre.kill('SIGTERM')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('will try again'),
  })
})
