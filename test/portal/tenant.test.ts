import { describe, expect, test } from 'vitest'
import { DAY } from '../../src/lib/clock.ts'
import { constructEvent } from '../../src/sdk/index.ts'
import { createTestClock } from '../support/clock.ts'
import { startLacre } from '../support/lacre.ts'
import { startReceiver } from '../support/receiver.ts'
import { BROWSER_TEST_OPTIONS, createPortalLink, interpolate, LANGUAGES, startBrowser } from './browser.ts'

const openPage = startBrowser()
const EXACT_JSON = '{"id":9007199254740993,"b":1.10,"2":1e3,"html":"<img src=x onerror=alert(1)>"}'
const MARKUP = '<script>alert(1)</script><b id="injected">x</b>'

describe.each(LANGUAGES)('a manager, in %s', BROWSER_TEST_OPTIONS, (locale, t) => {
  test('creates an endpoint, tests it, rotates its secret, edits it and deletes it', async () => {
    const lacre = await startLacre('SQLite', { brand: 'Routa', rotationOverlap: '36h' })
    const receiver = await startReceiver()
    await lacre.requestJson('PUT', '/v1/event_types/deal.won', { description: 'A deal was won.' })
    const ui = await openPage(await createPortalLink(lacre, { locale }), {
      permissions: ['clipboard-read', 'clipboard-write'],
    })
    const isSignatureValid = ({ bytes, headers }, secret) =>
      constructEvent(bytes, headers['routa-signature'], secret).then(Boolean, () => false)

    await ui.waitForText(t.endpoints.empty)
    expect(await ui.page.locator('html').getAttribute('lang')).toBe(locale)
    await ui.clickLink(t.endpoints.add)
    await ui.getField(t.form.url).fill(receiver.url)
    await ui.getField(t.form.description).fill(MARKUP)
    await ui.getField(t.form.selectedEvents).check()
    await ui.getField('deal.won').check()
    await ui.getField(t.form.otherTypes).fill('lead.*')
    await ui.clickButton(t.form.create)
    const secret = await ui.getCodeText(t.secret.secret)
    await ui.clickButton(`${t.common.copy}: ${t.secret.secret}`)
    expect(await ui.page.evaluate(() => navigator.clipboard.readText())).toBe(secret)
    await ui.clickTab('PHP')
    expect(await ui.getCodeText('PHP')).toContain('HTTP_ROUTA_SIGNATURE')
    await ui.assertAccessible()
    await ui.clickButton(t.secret.saved)

    await ui.waitForText(t.deliveries.history)
    expect(await ui.page.locator('h1').textContent()).toBe(MARKUP)
    expect(await ui.page.content()).not.toContain(secret)
    const [endpoint] = (await lacre.requestJson('GET', '/v1/webhook_endpoints')).data
    expect(endpoint).toMatchObject({ tenant: 'acme', event_types: ['deal.won', 'lead.*'] })
    await ui.clickButton(t.test.send)
    await ui.waitForText(t.test.passed)
    expect(await isSignatureValid(receiver.requests[0], secret)).toBe(true)

    for (const [overlap, keepsFirstSecret] of [
      ['129600', true],
      ['0', false],
    ] as const) {
      await ui.clickButton(t.rotate.open)
      expect(await ui.getField(t.rotate.expiry).inputValue()).toBe('129600')
      await ui.getField(t.rotate.expiry).selectOption(overlap)
      await ui.waitForText(keepsFirstSecret ? /36 (horas|hours) (as duas|both)/ : t.rotate.immediateEffect)
      await ui.clickButton(t.rotate.open)
      const newestSecret = await ui.getCodeText(t.secret.secret)
      await ui.clickButton(t.secret.saved)
      await lacre.requestJson('POST', `/v1/webhook_endpoints/${endpoint.id}/test`)
      const request = receiver.requests.at(-1)
      expect([
        await isSignatureValid(request, newestSecret),
        await isSignatureValid(request, secret),
      ]).toEqual([true, keepsFirstSecret])
    }

    await ui.clickButton(t.endpoints.moreActions)
    await ui.clickMenuItem(t.common.edit)
    await ui.getField(t.form.description).fill('ERP')
    await ui.getField(t.endpoints.allEvents).check()
    await ui.clickButton(t.common.save)
    await lacre.waitForResource(`/v1/webhook_endpoints/${endpoint.id}`, {
      description: 'ERP',
      event_types: null,
    })
    await ui.clickButton(t.endpoints.moreActions)
    await ui.clickMenuItem(t.endpoints.disable)
    await ui.clickButton(t.endpoints.disable)
    await ui.waitForText(t.health.manual)
    await ui.clickButton(t.endpoints.moreActions)
    await ui.clickMenuItem(t.endpoints.delete)
    await ui.clickButton(t.endpoints.delete)
    await ui.waitForText(t.endpoints.empty)
  })

  test('finds a failed delivery, reads its cause, and retries it', async () => {
    const lacre = await startLacre('SQLite')
    const receiver = await startReceiver(({ response }) => void response.writeHead(500).end(MARKUP))
    await lacre.createEndpoint({ tenant: 'acme', url: receiver.url, retry_schedule: [3600] })
    const { id } = await lacre.requestJson(
      'POST',
      '/v1/events',
      `{"tenant":"acme","type":"deal.won","data":${EXACT_JSON}}`,
    )
    await lacre.waitForDelivery(id, { attempt_count: 1 })
    const ui = await openPage(await createPortalLink(lacre, { locale, expires_in_seconds: 86_400 }))
    const rows = ui.page.locator('tbody tr')

    await ui.waitForText(t.endpoints.failing)
    await ui.waitForText('0%')
    await ui.assertAccessible()
    await ui.clickLink(receiver.url)
    await ui.waitForText(t.attemptResults.status5xx.advice)
    await ui.clickButton(t.test.send)
    await ui.waitForText(t.test.failed)
    await ui.clickButton('deal.won')
    await ui.waitForText(t.deliveries.nextAttempt)
    lacre.clock.advanceTime(2 * 3_600_000)
    await ui.waitForText(t.deliveries.retriesExhausted)
    expect(await ui.getCodeText(t.deliveries.payload)).toBe(receiver.requests[0].body)
    expect(receiver.requests[0].body).toContain(EXACT_JSON)
    expect(await ui.getCodeText(t.deliveries.response)).toBe(MARKUP)
    await ui.page.getByText(t.payload.indented).click()
    expect(await ui.getCodeText(t.deliveries.payload)).toContain('"id": 9007199254740993,\n    "b": 1.10,')
    await ui.assertAccessible()
    await ui.page.keyboard.press('Escape')

    await ui.waitForText(t.test.failed)
    receiver.handler = () => 200
    const otherEvent = await lacre.publishEvent({ tenant: 'acme', type: 'lead.created' })
    await ui.waitForText(otherEvent.id)
    await ui.page.getByText(t.test.failed).waitFor({ state: 'detached' })
    const filters = [
      [() => ui.getField(t.common.status).selectOption({ label: t.deliveries.failed }), id],
      [() => ui.getField(t.common.status).selectOption(''), otherEvent.id, id],
      [() => ui.getField(t.catalogue.type).fill('lead.created'), otherEvent.id],
      [() => ui.getField(t.deliveries.search).fill(` ${id} `)],
      [() => ui.getField(t.catalogue.type).clear(), id],
      [
        () =>
          ui
            .getField(t.period.label)
            .selectOption('custom')
            .then(() => ui.getField(t.period.until).fill('2020-01-01T00:00')),
      ],
      [() => ui.getField(t.period.label).selectOption('24h'), id],
    ] as const
    for (const [applyFilter, ...expected] of filters) {
      await applyFilter()
      await expect.poll(() => rows.locator('.id').allTextContents()).toEqual(expected)
    }

    await ui.clickButton('deal.won')
    await ui.clickButton(t.deliveries.retry)
    await ui.waitForText(t.attemptResults.success.advice)
    expect(await ui.page.getByText(t.deliveries.resent).count()).toBe(1)
    await lacre.waitForDelivery(id, { status: 'succeeded' })
  })

  test('is notified of a disabled endpoint and recovers it, on a mobile viewport in dark mode', async () => {
    const lacre = await startLacre('SQLite')
    const receiver = await startReceiver(() => 410)
    const endpoint = await lacre.createEndpoint({
      tenant: 'acme',
      url: `${receiver.url}/${'long'.repeat(20)}`,
      schemes: ['standard'],
    })
    const failedEvent = await lacre.publishEvent({ tenant: 'acme' })
    await lacre.waitForResource(`/v1/webhook_endpoints/${endpoint.id}`, { status: 'disabled' })
    await lacre.waitForDelivery(failedEvent.id, { status: 'failed' })
    const missedEvent = await lacre.publishEvent({ tenant: 'acme' })
    const ui = await openPage(await createPortalLink(lacre, { locale }), {
      viewport: { width: 360, height: 740 },
      colorScheme: 'dark',
    })

    await ui.page
      .getByRole('button', { name: interpolate(t.notifications.unread, { unread: '' }).trim() })
      .click()
    await ui.clickLink(t.notifications.disabled)
    await ui.waitForText(t.health.gone)
    await ui.waitForText(t.health.notQueued)
    await ui.waitForDialogClose()
    await ui.assertAccessible()
    await lacre.waitForResource('/v1/notifications?unread=false', { data: [{ type: 'endpoint.disabled' }] })

    receiver.handler = () => 200
    await ui.clickButton(t.health.enable)
    await ui.clickButton(t.resend.open)
    await ui.getField(t.resend.failed).check()
    await ui.assertAccessible()
    await ui.clickButton(t.resend.submit)
    await ui.waitForText(interpolate(t.jobs.progress, { processed: 1, total: 1, queued: 1 }))
    await lacre.waitForDelivery(failedEvent.id, { status: 'succeeded' })
    await ui.clickButton(t.resend.open)
    await ui.clickButton(t.resend.submit)
    await ui.waitForText(interpolate(t.jobs.progress, { processed: 2, total: 2, queued: 1 }))
    await lacre.waitForDelivery(missedEvent.id, { status: 'succeeded' })
    await ui.assertAccessible()
  })

  test('cancels a resend, and sees which filter is invalid', async () => {
    const lacre = await startLacre('SQLite')
    await lacre.requestJson('POST', '/v1/events/batch', {
      events: Array(30).fill({ tenant: 'acme', type: 'deal.won', data: {} }),
    })
    // The receiver never responds, so the job blocks after its first batch.
    const { url } = await startReceiver(() => {})
    await lacre.createEndpoint({ tenant: 'acme', url, max_concurrency: 1, timeout_seconds: 30 })
    const ui = await openPage(await createPortalLink(lacre, { locale }), { expectedLoadErrors: ['422'] })

    await ui.clickLink(url)
    await ui.clickButton(t.endpoints.moreActions)
    await ui.clickMenuItem(t.resend.open)
    await ui.clickButton(t.resend.submit)
    await ui.waitForDialogClose()
    await ui.waitForText(t.deliveries.queued)
    await ui.assertAccessible()
    await ui.clickButton(t.jobs.stop)
    await ui.waitForText(t.jobs.cancelled)
    const [job] = (await lacre.requestJson('GET', '/v1/jobs')).data
    expect(job).toMatchObject({ status: 'cancelled', total: 30 })
    expect(job.queued).toBeLessThan(30)

    await ui.getField(t.catalogue.type).fill('negócio ganho')
    expect(await ui.page.getByRole('alert').textContent()).toBe(
      t.catalogue.type + t.validation.invalidEventType,
    )
  })

  test('pages through five days of failures, and resends all missed events by default', async () => {
    const clock = createTestClock()
    clock.shiftWallClock(-5.5 * DAY)
    const lacre = await startLacre('SQLite', { clock })
    const receiver = await startReceiver(() => 404)
    await lacre.requestJson('PUT', '/v1/event_types/deal.won', `{"example":${EXACT_JSON}}`)
    const endpoint = await lacre.createEndpoint({ tenant: 'acme', url: receiver.url, retry_schedule: [] })
    const events = Array(21).fill({ tenant: 'acme', type: 'deal.won', data: {} })
    const { data: receipts } = await lacre.requestJson('POST', '/v1/events/batch', { events })
    await lacre.waitForResource('/v1/overview', { pending: 0 })
    clock.advanceTime(5.5 * DAY)
    await lacre.waitForResource(`/v1/webhook_endpoints/${endpoint.id}`, { disabled_reason: 'failing' })
    const ui = await openPage(await createPortalLink(lacre, { locale }))

    await ui.page.getByRole('button', { name: interpolate(t.notifications.unread, { unread: 2 }) }).click()
    await ui.clickButton(t.notifications.markAllRead)
    await lacre.waitForResource('/v1/notifications?unread=true', { data: [] })
    await ui.clickButton(t.common.close)
    await ui.waitForDialogClose()
    await ui.clickLink(t.nav.catalogue)
    await ui.toggleSection('deal.won')
    expect(await ui.getCodeText(t.catalogue.example)).toContain('9007199254740993')
    await ui.clickLink(t.nav.deliveries)
    await ui.clickButton(t.common.next)
    await expect.poll(() => ui.page.locator('tbody .id').allTextContents()).toEqual([receipts[0].id])
    await ui.waitForText(receiver.url)

    await ui.clickLink(t.nav.endpoints)
    await ui.clickLink(receiver.url)
    await ui.waitForText(interpolate(t.health.failing, { period: locale === 'en' ? '5 days' : '5 dias' }))
    await ui.waitForText(t.attemptResults.status404.advice)
    receiver.handler = () => 200
    await ui.clickButton(t.health.enable)
    await ui.clickButton(t.resend.open)
    await ui.clickButton(t.resend.submit)
    await ui.waitForText(interpolate(t.jobs.progress, { processed: 21, total: 21, queued: 21 }))
  })
})
