import { describe, expect, test } from 'vitest'
import { createCertificateAuthority } from '../support/certificates.ts'
import { startLacre } from '../support/lacre.ts'
import { startReceiver } from '../support/receiver.ts'
import { BROWSER_TEST_OPTIONS, createPortalLink, LANGUAGES, startBrowser } from './browser.ts'

const openPage = startBrowser()

describe.each(LANGUAGES)('the advanced settings, in %s', BROWSER_TEST_OPTIONS, (locale, t) => {
  test('apply to requests, are preserved by an unrelated edit, and can be removed', async () => {
    const lacre = await startLacre('SQLite')
    const { ca, issueCertificate } = createCertificateAuthority()
    const clientCertificate = issueCertificate()
    const receiver = await startReceiver(() => 200, {
      tls: { ...issueCertificate(), ca, requestCert: true, rejectUnauthorized: true },
    })
    const ui = await openPage(await createPortalLink(lacre, { locale }), { expectedLoadErrors: ['422'] })
    await ui.clickLink(t.endpoints.add)
    await ui.getField(t.form.url).fill(receiver.url)
    for (const section of ['advanced', 'filter', 'delivery', 'signing', 'auth', 'headers', 'tls'])
      await ui.toggleSection(t.form[section])
    await ui.clickButton(t.form.addCondition)
    await ui.getField(t.form.path).fill('data.stage')
    for (const value of ['won, at last', '7', '"8"']) {
      await ui.getField(t.form.equals).fill(value)
      await ui.page.keyboard.press('Enter')
    }
    await ui.getField(t.form.method).selectOption('basic')
    await ui.clickButton(t.form.addHeader)
    for (const label of [t.form.ordered, t.form.dataOnly, t.schemes.standard, t.schemes.ed25519])
      await ui.getField(label).check()
    const inputValues = {
      rateLimit: '5',
      concurrency: '2',
      timeout: '20',
      schedule: '30s, 5min, 2H',
      username: 'erp',
      password: 'p@ss:%41/ç',
      headerName: 'X-Api-Key',
      headerValue: 'k1',
      ca,
      cert: clientCertificate.cert,
      key: issueCertificate().key,
    }
    for (const [name, value] of Object.entries(inputValues)) await ui.getField(t.form[name]).fill(value)
    await ui.toggleSection(t.form.advanced)
    await ui.clickButton(t.form.create)
    await ui.waitForText(t.validation.keyMismatch)
    await ui.assertAccessible()
    await ui.getField(t.form.key).fill(clientCertificate.key)
    await ui.clickButton(t.form.create)

    expect(await ui.getCodeText(t.secret.standard_secret)).toMatch(/^whsec_/)
    const [createdEndpoint] = (await lacre.requestJson('GET', '/v1/webhook_endpoints')).data
    expect(await ui.getCodeText(t.secret.public_key)).toBe(createdEndpoint.public_key)
    expect(createdEndpoint).toMatchObject({
      filter: { 'data.stage': ['won, at last', 7, '8'] },
      schemes: ['timestamped', 'standard', 'ed25519'],
      ordered: true,
      envelope: false,
      rate_limit: 5,
      max_concurrency: 2,
      timeout_seconds: 20,
      retry_schedule: [30, 300, 7200],
    })
    await ui.clickButton(t.secret.saved)
    const openEditForm = () =>
      ui.clickButton(t.endpoints.moreActions).then(() => ui.clickMenuItem(t.common.edit))
    const path = `/v1/webhook_endpoints/${createdEndpoint.id}`

    await openEditForm()
    await ui.getField(t.form.description).fill('ERP')
    await ui.clickButton(t.common.save)
    await lacre.waitForResource(path, {
      ...createdEndpoint,
      description: 'ERP',
      updated_at: expect.any(String),
    })
    await ui.clickButton(t.test.send)
    await ui.waitForText(t.test.passed)
    expect(receiver.requests[0].headers).toMatchObject({
      'x-api-key': 'k1',
      authorization: `Basic ${Buffer.from('erp:p@ss:%41/ç').toString('base64')}`,
    })

    await openEditForm()
    await ui.getField(t.form.url).fill('https://moved.test/hook')
    await ui.clickButton(t.common.save)
    await ui.waitForText(t.validation.urlOriginChanged)
    await ui.getField(t.form.method).selectOption('oauth2')
    await ui.getField(t.form.tokenUrl).fill('https://moved.test/token')
    await ui.getField('Client ID').fill('portal')
    await ui.getField('Client secret').fill('s3cret')
    await ui.toggleSection(t.form.headers)
    await ui.clickButton(t.form.replace)
    await ui.page.getByRole('button', { name: t.common.remove }).filter({ visible: true }).click()
    await ui.toggleSection(t.form.tls)
    await ui.clickButton(t.form.replace)
    await ui.clickButton(t.common.save)
    await lacre.waitForResource(path, {
      basic_auth: false,
      header_names: [],
      tls: null,
      oauth2: { client_id: 'portal' },
    })
    await ui.clickTab(t.settings.title)
    await ui.waitForText(createdEndpoint.public_key)
    await ui.assertAccessible()
  })

  test('create a pull endpoint, whose page shows the pull command', async () => {
    const lacre = await startLacre('SQLite')
    const ui = await openPage(await createPortalLink(lacre, { locale }))
    await ui.clickLink(t.endpoints.add)
    await ui.toggleSection(t.form.advanced)
    await ui.toggleSection(t.form.delivery)
    await ui.getField(t.form.pull).check()
    await ui.clickButton(t.form.create)
    await ui.clickButton(t.secret.saved)
    await ui.clickTab(t.settings.title)

    const [{ id, kind }] = (await lacre.requestJson('GET', '/v1/webhook_endpoints')).data
    expect(kind).toBe('pull')
    expect(await ui.getCodeText(t.settings.pull)).toContain(`${lacre.url}/v1/webhook_endpoints/${id}/pull`)
  })
})
