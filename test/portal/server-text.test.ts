import { describe, expect, test } from 'vitest'
import { startLacre } from '../support/lacre.ts'
import { BROWSER_TEST_OPTIONS, createPortalLink, LANGUAGES, startBrowser } from './browser.ts'

const openPage = startBrowser()
const NONSENSE = 'Zxqv blorp frobnicates.'
const TEXT_FIELDS = ['title', 'detail', 'error_detail']

/** Replaces `TEXT_FIELDS` in every API response. Returns a live set of the fields that were replaced. */
async function replaceServerText(page) {
  const replacedFields = new Set()
  function replaceText(name, value) {
    if (!TEXT_FIELDS.includes(name) || value === null) return value
    replacedFields.add(name)
    return NONSENSE
  }
  await page.route('**/v1/**', async (route) => {
    const response = await route.fetch()
    await route.fulfill({ response, body: JSON.stringify(await response.json(), replaceText) })
  })
  return replacedFields
}

describe.each(LANGUAGES)('in %s', BROWSER_TEST_OPTIONS, (locale, t) => {
  test("the same messages appear when the server's English text is replaced with nonsense", async () => {
    const lacre = await startLacre('SQLite')
    // The test resolver knows no names, so each attempt fails with dns_not_found.
    const { url } = await lacre.createEndpoint({ tenant: 'acme', url: 'https://missing.test/hook' })
    await lacre.waitForDelivery((await lacre.publishEvent({ tenant: 'acme' })).id, { attempt_count: 1 })
    const ui = await openPage(await createPortalLink(lacre, { locale }), { expectedLoadErrors: ['422'] })
    const { title, advice } = t.attemptResults.dns_not_found

    async function assertMessages() {
      await ui.clickLink(url)
      await ui.clickButton(t.test.send)
      const testNotice = ui.page.getByRole('status').filter({ hasText: t.test.failed })
      expect(await testNotice.locator('b').textContent()).toBe(title)
      await testNotice.getByText(advice).waitFor()
      await ui.clickButton('deal.won')
      await ui.page.getByRole('dialog').getByText(advice).waitFor()
      await ui.clickButton(t.common.close)
      await ui.waitForDialogClose()

      await ui.clickLink(t.nav.endpoints)
      await ui.clickLink(t.endpoints.add)
      await ui.getField(t.form.url).fill('https://erp.test:0')
      await ui.clickButton(t.form.create)
      await ui.waitForText(t.validation.portZero)
      expect(await ui.page.locator('body').innerText()).not.toContain(NONSENSE)
      await ui.clickButton(t.common.cancel)
    }

    await assertMessages()
    const replacedFields = await replaceServerText(ui.page)
    await ui.page.reload()
    await assertMessages()
    await ui.page.unrouteAll({ behavior: 'wait' })
    expect(replacedFields).toEqual(new Set(TEXT_FIELDS))
  })
})
