import { describe, expect, test } from 'vitest'
import { blockErasure } from '../support/erasure.ts'
import { startLacre } from '../support/lacre.ts'
import { startReceiver } from '../support/receiver.ts'
import { BROWSER_TEST_OPTIONS, interpolate, LANGUAGES, startBrowser } from './browser.ts'

const openPage = startBrowser()
const EXACT_JSON = '{"id":9007199254740993,"b":1.10}'
const SCHEMA = '{"required":["id"],"properties":{"id":{"maximum":9007199254740993}}}'

describe.each(LANGUAGES)('the operator, in %s', BROWSER_TEST_OPTIONS, (locale, t) => {
  test('completes the onboarding checklist', async () => {
    const lacre = await startLacre('SQLite')
    const receiver = await startReceiver()
    const ui = await openPage(lacre.url, { locale, expectedLoadErrors: ['401'] })
    await ui.signIn(t, 'not-the-key')
    await ui.waitForText(t.signIn.invalidKey)
    await ui.assertAccessible()
    await ui.signIn(t)

    await ui.waitForText(t.onboarding.title)
    await ui.assertAccessible()
    await ui.clickLink(t.endpoints.add)
    await ui.getField(t.form.url).fill(receiver.url)
    await ui.getField(t.common.tenant).fill('acme')
    await ui.clickButton(t.form.create)
    await ui.clickButton(t.secret.saved)
    await ui.clickLink(t.nav.overview)
    await ui.page.locator('.steps').getByRole('button', { name: t.publish.open }).click()
    await ui.getField(t.events.data).fill('{"id":')
    await ui.clickButton(t.publish.submit)
    await ui.waitForText(t.validation.invalidJson)
    await ui.getField(t.events.data).fill(EXACT_JSON)
    await ui.clickButton(t.publish.submit)

    await ui.waitForText(`200 · ${t.attemptResults.success.title}`)
    expect(receiver.requests[0].body).toContain(EXACT_JSON)
    expect(await ui.getCodeText(t.events.data)).toBe(EXACT_JSON)
    await ui.assertAccessible()
    await ui.clickButton(t.common.close)
    await ui.waitForText(t.onboarding.completed)

    receiver.handler = () => 500
    await lacre.waitForDelivery((await lacre.publishEvent({ tenant: 'acme' })).id, { attempt_count: 1 })
    await ui.page.reload()
    await ui.waitForText(receiver.url)
    await expect
      .poll(() => ui.page.locator('.tiles .metric-value').allTextContents())
      .toEqual(['2', '1', '1', '1'])
    await ui.clickLink(t.nav.events)
    await ui.waitForText('trial.sent')
    await ui.clickButton(t.shell.preferences)
    await ui.clickMenuItem(t.shell.signOut)
    await ui.page.reload()
    await ui.waitForText(t.signIn.customerHint)
  })

  test('manages tenants, links, keys, the catalogue and alerts', async () => {
    const lacre = await startLacre('SQLite')
    const receiver = await startReceiver()
    const ui = await openPage(lacre.url, { locale, colorScheme: 'dark', expectedLoadErrors: ['422'] })
    const tenant = 'maré/50% ~a?#'
    await ui.signIn(t)

    await ui.clickLink(t.nav.tenants)
    await ui.clickButton(t.tenants.add)
    await ui.getField(t.tenants.id).fill(tenant)
    await ui.getField(t.common.name).fill('Maré Alta')
    await ui.clickButton(t.common.save)
    await ui.waitForDialogClose()
    await ui.clickTab(t.tenants.profile)
    await ui.clickButton(t.tenants.addContact)
    await ui.getField(t.tenants.email).fill('nobody')
    await ui.clickButton(t.common.save)
    await ui.waitForText(t.validation.invalidEmail)
    await ui.getField(t.tenants.email).fill('ti@mare.example')
    await ui.clickButton(t.common.save)
    await lacre.waitForResource('/v1/tenants', {
      data: [{ id: tenant, name: 'Maré Alta', contacts: [{ email: 'ti@mare.example', locale }] }],
    })

    async function assertKeyRevocable(key: string, expected: object) {
      expect(await lacre.authenticateWith(key).requestJson('GET', '/v1/me')).toMatchObject(expected)
      await ui.clickButton(t.common.done)
      await ui.waitForText(t.keys.revoke)
      await ui.assertAccessible()
      await ui.clickButton(t.keys.revoke)
      await ui.clickButton(t.keys.revoke)
      await ui.waitForDialogClose()
      expect((await lacre.authenticateWith(key).sendRequest('GET', '/v1/me')).status).toBe(401)
    }
    await ui.clickTab(t.links.title)
    await ui.clickButton(t.links.add)
    await ui.getField(t.roles.viewer).check()
    await ui.clickButton(t.links.add)
    await assertKeyRevocable((await ui.getCodeText(t.links.label)).split('token=')[1], {
      tenant,
      role: 'viewer',
    })
    await ui.clickLink(t.nav.keys)
    await ui.clickButton(t.keys.add)
    await ui.clickButton(t.keys.add)
    await assertKeyRevocable(await ui.getCodeText(t.signIn.apiKey), { role: 'publish' })

    await ui.clickLink(t.nav.catalogue)
    await ui.clickButton(t.catalogue.add)
    await ui.getField(t.common.name).fill('deal.won')
    await ui.getField(t.catalogue.example).fill(EXACT_JSON)
    await ui.getField('JSON Schema').fill(SCHEMA)
    await ui.clickButton(t.common.save)
    await ui.toggleSection('deal.won')
    await ui.clickButton(t.common.edit)
    await ui.getField(t.common.description).fill('Won')
    await ui.assertAccessible()
    await ui.clickButton(t.common.save)
    await lacre.waitForResource('/v1/event_types/deal.won', {
      description: 'Won',
      example_text: EXACT_JSON,
      schema_text: SCHEMA,
    })
    await ui.waitForDialogClose()
    await ui.clickLink(t.nav.events)
    await ui.clickButton(t.publish.open)
    await ui.getField(t.catalogue.type).last().fill('deal.won')
    await ui.getField(t.events.data).fill('{}')
    await ui.clickButton(t.publish.submit)
    await ui.waitForText(
      `${interpolate(t.schemaViolations.field, { path: 'id' })} ${t.schemaViolations.required}`,
    )
    await ui.clickButton(t.common.cancel)
    await ui.waitForDialogClose()
    await ui.clickLink(t.nav.catalogue)
    await ui.toggleSection('deal.won')
    await ui.clickButton(t.common.remove)
    await ui.clickButton(t.common.remove)
    await ui.waitForText(t.catalogue.empty)

    await ui.clickLink(t.nav.alerts)
    await ui.clickLink(t.endpoints.add)
    await ui.getField(t.form.url).fill(receiver.url)
    await ui.clickButton(t.form.create)
    await ui.getCodeText(t.secret.secret)
    await lacre.waitForResource('/v1/webhook_endpoints?tenant=lacre:operator', {
      data: [{ url: receiver.url }],
    })
  })

  test('erases a tenant on a mobile viewport, and finds the entry in the audit trail', async () => {
    const lacre = await startLacre('SQLite')
    await lacre.requestJson('PATCH', '/v1/tenants/acme', { name: 'Acme' })
    await lacre.createEndpoint({ tenant: 'acme', kind: 'pull' })
    const otherEndpoint = await lacre.createEndpoint({ tenant: 'other', kind: 'pull' })
    const ui = await openPage(lacre.url, { locale, viewport: { width: 390, height: 740 } })
    const getAuditActions = () => ui.page.locator('tbody b').allTextContents()
    const { tenant, endpoint } = t.audit.actions
    await ui.signIn(t)

    await ui.clickLink(t.nav.tenants)
    await ui.clickButton(t.tenants.add)
    await ui.getField(t.common.name).fill('A second Acme')
    for (const [id, text] of Object.entries({
      acme: t.validation.duplicateTenant,
      '..': t.validation.dotSegment,
    })) {
      await ui.getField(t.tenants.id).fill(id)
      await ui.clickButton(t.common.save)
      await ui.waitForText(text)
    }
    await ui.clickButton(t.common.cancel)
    await ui.clickLink('Acme')
    await ui.clickTab(t.tenants.profile)
    await ui.clickButton(t.erase.open)
    await ui.getField(t.erase.confirm).fill('other')
    await ui.clickButton(t.erase.open)
    await ui.waitForText(t.validation.tenantIdMismatch)
    await ui.assertAccessible()
    expect((await lacre.requestJson('GET', '/v1/webhook_endpoints')).data).toHaveLength(2)
    await ui.getField(t.erase.confirm).fill('acme')
    await ui.clickButton(t.erase.open)
    await ui.waitForText(t.tenants.description)
    await lacre.waitForResource('/v1/webhook_endpoints', { data: [{ id: otherEndpoint.id }] })
    await expect.poll(() => ui.page.locator('tbody a').allTextContents()).toEqual(['other'])

    await ui.clickLink(t.nav.audit)
    await ui.getField(t.tenants.id).fill('acme')
    await expect.poll(getAuditActions).toEqual([tenant.erased, endpoint.created, tenant.updated])
    await ui.assertAccessible()
    await ui.page.reload()
    await ui.getField(t.audit.target).fill(otherEndpoint.id)
    await expect.poll(getAuditActions).toEqual([endpoint.created])
    const { x, width } = await ui.page.getByRole('link', { name: t.nav.audit }).boundingBox()
    expect(x + width).toBeLessThanOrEqual(390)
  })

  test('sees which tenant is still being erased', async () => {
    const lacre = await startLacre('SQLite')
    for (const tenant of ['leaving', 'staying']) await lacre.publishEvent({ tenant })
    await blockErasure(lacre, 'leaving')
    const ui = await openPage(lacre.url, { locale })
    await ui.signIn(t)

    await ui.clickLink(t.nav.tenants)
    await ui.waitForText('staying')
    const erasingRows = ui.page.locator('tbody tr').filter({ hasText: t.erase.running })
    expect(await erasingRows.getByRole('link').allTextContents()).toEqual(['leaving'])
    await ui.assertAccessible()
    await ui.clickLink('leaving')
    await ui.waitForText(t.erase.runningHint)
    await ui.assertAccessible()
    await ui.clickLink(t.nav.tenants)
    await ui.clickLink('staying')
    await ui.waitForText(t.tenants.profile)
    expect(await ui.page.getByText(t.erase.running).count()).toBe(0)
  })
})
