import { describe, expect, test } from 'vitest'
import { createStaticResolver, startLacre } from '../support/lacre.ts'
import { startReceiver } from '../support/receiver.ts'
import { BROWSER_TEST_OPTIONS, createPortalLink, LANGUAGES, startBrowser } from './browser.ts'

const openPage = startBrowser()

describe.each(LANGUAGES)('in %s', BROWSER_TEST_OPTIONS, (locale, t) => {
  test('a rejected URL, a lost connection and an expired link have messages, and the form keeps its values', async () => {
    const lacre = await startLacre('SQLite', {
      resolver: createStaticResolver({ 'inner.test': ['127.0.0.2'] }),
    })
    const expectedLoadErrors = ['422', '401', 'ERR_INTERNET_DISCONNECTED']
    const ui = await openPage(await createPortalLink(lacre, { locale }), { expectedLoadErrors })
    await ui.waitForText(t.endpoints.empty)
    await ui.page.context().setOffline(true)
    await ui.clickLink(t.endpoints.add)
    await ui.waitForText(t.shell.loadFailed)
    await ui.page.context().setOffline(false)
    await ui.page.reload()
    await ui.getField(t.form.description).fill('Typed with care')
    const messageByUrl = {
      '': t.validation.required,
      'erp.test/hook': t.validation.invalidUrl,
      'https://inner.test': t.problems.blocked_address,
      'http://erp.test': t.problems.insecure_url,
    }
    for (const [url, text] of Object.entries(messageByUrl)) {
      await ui.getField(t.form.url).fill(url)
      await ui.clickButton(t.form.create)
      await ui.waitForText(text)
    }
    await ui.getField(t.form.url).fill('https://erp.test')
    await ui.page.context().setOffline(true)
    await ui.clickButton(t.form.create)
    await ui.waitForText(t.problems.connection_failed)
    await ui.waitForText(t.shell.reconnecting)
    await ui.page.context().setOffline(false)
    await ui.page.getByText(t.shell.reconnecting).waitFor({ state: 'detached' })

    lacre.clock.advanceTime(3_600_000)
    await ui.clickButton(t.form.create)
    await ui.waitForText(t.problems.link_expired)
    expect(await ui.getField(t.form.description).inputValue()).toBe('Typed with care')
    await ui.page.reload()
    await ui.waitForText(t.signIn.linkExpired)
    await ui.page.goto(await createPortalLink(lacre, { locale }))
    await ui.waitForText(t.endpoints.empty)
  })
})

describe.each(LANGUAGES)('a link, in %s', BROWSER_TEST_OPTIONS, (locale, t) => {
  test("does not leak its token, shows a viewer only its tenant's data and no actions, and can be revoked", async () => {
    const lacre = await startLacre('SQLite', { logLevel: 'debug' })
    const receiver = await startReceiver(() => 500)
    const ownEndpoint = await lacre.createEndpoint({ tenant: 'acme', url: `${receiver.url}/own` })
    const otherEndpoint = await lacre.createEndpoint({ tenant: 'other', url: `${receiver.url}/other` })
    await lacre.publishEvent({ tenant: 'acme' })
    const link = await lacre.requestJson('POST', '/v1/tenants/acme/portal_links', { role: 'viewer', locale })
    const token = /token=(\w+)/.exec(link.url)[1]
    const ui = await openPage(link.url, { expectedLoadErrors: ['404', '401'] })
    const getButtonLabels = () =>
      ui.page
        .getByRole('button')
        .evaluateAll((buttons) => buttons.map((button) => button.ariaLabel ?? button.textContent))

    await ui.waitForText(ownEndpoint.url)
    expect(ui.page.url()).toBe(`${lacre.url}/portal/#/endpoints`)
    for (const hiddenText of [otherEndpoint.url, t.endpoints.add])
      expect(await ui.page.content()).not.toContain(hiddenText)
    await ui.clickLink(ownEndpoint.url)
    await ui.waitForText('deal.won')
    expect(await getButtonLabels()).toEqual([t.shell.preferences, 'deal.won'])
    await ui.clickButton('deal.won')
    await ui.waitForText(t.deliveries.payload)
    expect(await getButtonLabels()).not.toContain(t.deliveries.retry)
    await ui.page.goto(`${lacre.url}/portal/#/endpoints/${otherEndpoint.id}`)
    await ui.waitForText(t.problems.not_found)
    await ui.page.goto(`${lacre.url}/portal/#/keys`)
    await ui.waitForText(ownEndpoint.url)

    await lacre.requestJson('DELETE', `/v1/tenants/acme/portal_links/${link.id}`)
    await ui.waitForText(t.problems.unauthorized)
    expect(JSON.stringify([ui.requests, lacre.logs])).not.toContain(token)
    expect(ui.requests.filter((request) => !request.startsWith(`${lacre.url}/`))).toEqual([])
  })

  test('can be framed only by an origin in frameOrigins', async () => {
    let link = ''
    const serveParentPage = ({ response }) =>
      void response.writeHead(200, { 'content-type': 'text/html' }).end(`<iframe src="${link}"></iframe>`)
    const [allowedHost, otherHost] = [
      await startReceiver(serveParentPage),
      await startReceiver(serveParentPage),
    ]
    link = await createPortalLink(await startLacre('SQLite', { frameOrigins: [allowedHost.url] }), { locale })

    const ui = await openPage(allowedHost.url)
    await ui.page.frameLocator('iframe').getByText(t.endpoints.empty).waitFor()
    await ui.page.goto(otherHost.url)
    await expect.poll(() => ui.errors).toEqual([expect.stringContaining('frame-ancestors')])
    ui.errors.length = 0
  })

  test('copies a secret in a frame that has no clipboard permission', async () => {
    let link = ''
    const host = await startReceiver(
      ({ response }) =>
        void response
          .writeHead(200, { 'content-type': 'text/html' })
          .end(`<input><iframe src="${link}" width="900" height="680"></iframe>`),
    )
    const lacre = await startLacre('SQLite', { frameOrigins: [host.url] })
    await lacre.createEndpoint({ tenant: 'acme', kind: 'pull' })
    link = await createPortalLink(lacre, { locale })
    const ui = await openPage(host.url)
    const frame = ui.page.frameLocator('iframe')
    const rotateButton = { name: t.rotate.open }

    await frame.getByRole('link', { name: t.endpoints.pull }).click()
    await frame.getByRole('button', rotateButton).click()
    await frame.getByRole('dialog').getByRole('button', rotateButton).click()
    const secret = frame.getByRole('figure', { name: t.secret.secret })
    await secret.getByRole('button').click()
    await secret.getByText(t.common.copied).waitFor()
    await ui.page.locator('input').press('Control+V')
    expect(await ui.page.locator('input').inputValue()).toBe(await secret.locator('pre').textContent())
    expect(ui.errors.splice(0)).toEqual([expect.stringContaining('Clipboard API has been blocked')])
  })

  test('can be used with only the keyboard', async () => {
    const lacre = await startLacre('SQLite')
    const { url } = await lacre.createEndpoint({ tenant: 'acme', url: (await startReceiver()).url })
    await lacre.publishEvent({ tenant: 'acme' })
    const ui = await openPage(await createPortalLink(lacre, { locale }))
    const getFocusedText = () => ui.page.evaluate(() => document.activeElement?.textContent)
    async function activateByKeyboard(text: string) {
      await ui.waitForText(text)
      for (let pressCount = 0; pressCount < 30 && (await getFocusedText()) !== text; pressCount++)
        await ui.page.keyboard.press('Tab')
      await ui.page.keyboard.press('Enter')
    }

    await activateByKeyboard(url)
    await activateByKeyboard(t.test.send)
    await ui.waitForText(t.test.passed)
    await activateByKeyboard('deal.won')
    await ui.waitForText(t.deliveries.payload)
    await ui.page.keyboard.press('Escape')
    await expect.poll(getFocusedText).toBe('deal.won')
  })
})
