import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import express from 'express'
import { describe, expect, onTestFinished, test } from 'vitest'
import { en } from '../../portal/src/i18n/en.ts'
import { createTemporaryDirectory } from '../support/engines.ts'
import { startLacre } from '../support/lacre.ts'
import { BROWSER_TEST_OPTIONS, createPortalLink, startBrowser } from './browser.ts'

const openPage = startBrowser()
const SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="28" height="28"><circle r="14"/></svg>'

function createTemporaryFile(name: string, content: string | Buffer): string {
  const path = join(createTemporaryDirectory(), name)
  writeFileSync(path, content)
  return path
}

describe('the served app', BROWSER_TEST_OPTIONS, () => {
  test('loads its first page in under 250 KB gzipped', async () => {
    const lacre = await startLacre('SQLite')
    const ui = await openPage(await createPortalLink(lacre, { locale: 'en' }))
    await ui.waitForText(en.endpoints.empty)

    const files = new Set(
      ui.requests.map((request) => request.split(' ')[0]).filter((url) => url.includes('/portal/')),
    )
    let totalBytes = 0
    for (const url of files) {
      const { headers } = await fetch(url, { headers: { 'accept-encoding': 'gzip' } })
      if (url.includes('/assets/'))
        expect([headers.get('content-encoding'), headers.get('cache-control')]).toEqual([
          'gzip',
          expect.stringContaining('immutable'),
        ])
      totalBytes += Number(headers.get('content-length') ?? Number.NaN)
    }
    expect(totalBytes).toBeGreaterThan(50_000)
    expect(totalBytes).toBeLessThan(250_000)
  })

  test("works under a prefix, with the operator's name, logo and a pale colour", async () => {
    const brandLogo = createTemporaryFile('LOGO.SVG', `\ufeff<?xml version="1.0"?>\r\n${SVG}\r\n`)
    const lacre = await startLacre('SQLite', { brandName: 'Rumo <CRM>', brandColor: '#ffd400', brandLogo })
    const server = express().use('/a/hooks', lacre.embedded.handler).listen(0, '127.0.0.1')
    onTestFinished(() => void server.close().closeAllConnections())
    await once(server, 'listening')
    const baseUrl = `http://127.0.0.1:${server.address().port}/a/hooks`
    for (const path of ['', '/', '/portal'])
      expect((await fetch(baseUrl + path)).url).toBe(`${baseUrl}/portal/`)

    const ui = await openPage((await createPortalLink(lacre, { locale: 'en' })).replace(lacre.url, baseUrl))
    await ui.waitForText(en.endpoints.empty)
    expect(await ui.page.title()).toBe('Endpoints · Rumo <CRM>')
    await expect.poll(() => ui.page.locator('header img').evaluate((image) => image.naturalWidth)).toBe(28)
    const button = ui.page.getByRole('link', { name: en.endpoints.add })
    expect(await button.evaluate((link) => getComputedStyle(link).backgroundColor)).toBe('rgb(255, 212, 0)')
    await ui.assertAccessible()
    await ui.clickButton(en.shell.preferences)
    await ui.clickMenuItem(en.shell.theme.dark)
    await ui.assertAccessible()
    await ui.clickButton(en.shell.preferences)
    await ui.clickMenuItem('Português (Brasil)')
    await ui.waitForText('Nenhum endpoint ainda')
  })

  test('forbids frames, inline code and a Referer by default, and has no other files', async () => {
    const lacre = (await startLacre('SQLite')).authenticateWith(null)
    const { headers } = await lacre.sendRequest('GET', '/portal/')
    expect(headers.get('content-security-policy')).toMatch(/^default-src 'none'.*frame-ancestors 'none'$/)
    expect(headers.get('content-security-policy')).not.toContain('unsafe')
    expect([headers.get('referrer-policy'), headers.get('cache-control')]).toEqual([
      'no-referrer',
      'no-cache',
    ])
    for (const path of ['logo', 'assets/gone.js', 'assets/', '..%2findex.js'])
      expect(await lacre.sendRequest('GET', `/portal/${path}`), path).toMatchObject({
        status: 404,
        body: { code: 'not_found' },
      })
  })

  test('is absent from a node with the delivery role', async () => {
    const lacre = await startLacre('PostgreSQL', { role: 'delivery' })
    for (const path of ['/', '/portal/']) expect((await lacre.sendRequest('GET', path)).status).toBe(404)
  })

  test.each([
    ['there is no such file', () => join(createTemporaryDirectory(), 'logo.png')],
    ['it is not a file', createTemporaryDirectory],
    ['it is not a PNG', () => createTemporaryFile('logo.png', 'text')],
    ['it is not a PNG', () => createTemporaryFile('saved-page.svg', `<html><body>${SVG}</body></html>`)],
    ['it is over 512 KiB', () => createTemporaryFile('logo.svg', SVG.padEnd(600_000))],
  ])('startup fails for a logo when %s', async (reason, getLogoPath) => {
    await expect(startLacre('SQLite', { brandLogo: getLogoPath() })).rejects.toMatchObject({
      name: 'StartError',
      message: expect.stringMatching(`^Cannot use .* as --brand-logo: ${reason}.*$`),
    })
  })
})
