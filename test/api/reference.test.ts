import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import express from 'express'
import { expect, onTestFinished, test } from 'vitest'
import { renderApiReference } from '../../scripts/api-reference/render.ts'
import { buildOpenApiDocument } from '../../src/api/openapi/document.ts'
import { ROUTES } from '../../src/api/routes/index.ts'
import { ERROR_BY_REASON } from '../../src/domain/attempt-errors.ts'
import { STATUS_BY_CODE } from '../../src/domain/problem-codes.ts'
import { REASON_DEFINITIONS } from '../../src/domain/problem-reasons.ts'
import { launchChromium } from '../portal/chromium.ts'
import { startLacre } from '../support/lacre.ts'
import { matchProblem } from './problem-matcher.ts'

const markdown = readFileSync(new URL('../../docs/api-reference.md', import.meta.url), 'utf8')
const openApiDocument = buildOpenApiDocument(ROUTES, '')

const getSection = (heading) => markdown.split(/^#+ /m).find((section) => section.startsWith(`${heading}\n`))

/** Returns the first two cells of each table row under `heading`, without backticks. */
function listRowKeys(heading) {
  const rows = getSection(heading).matchAll(/^\| `(\w+)` \| ([^|]*) \|/gm)
  return Array.from(rows, ([, name, value]) => `${name} ${value.replaceAll('`', '')}`).sort()
}

test('docs/api-reference.md is up to date', () => {
  expect(markdown, 'Run: npm run api-types').toBe(renderApiReference(openApiDocument))
})

test('the reference has every operation with its roles, and no other', () => {
  const expected = ROUTES.map(
    ({ method, path, roles }) => `${method} ${path} ${roles?.join(', ') ?? 'no key is required'}`,
  )
  const operations = markdown.matchAll(/^`([A-Z]+ \/\S*)`$.*?^\*\*Roles:\*\* (.*?)$/gms)
  const actual = Array.from(
    operations,
    ([, requestLine, roles]) => `${requestLine} ${roles.replaceAll('`', '')}`,
  )
  expect(actual.sort()).toEqual(expected.sort())
})

test('the reference has every error code and reason with its status, and no other', () => {
  expect(listRowKeys('Error codes')).toEqual(
    Object.entries(STATUS_BY_CODE)
      .map(([code, status]) => `${code} ${status}`)
      .sort(),
  )
  expect(listRowKeys('Error reasons')).toEqual(
    Object.entries(REASON_DEFINITIONS)
      .map(([reason, { code }]) => `${reason} ${STATUS_BY_CODE[code]} ${code}`)
      .sort(),
  )
  expect(listRowKeys('Attempt errors')).toEqual(
    Object.entries(ERROR_BY_REASON)
      .map(([reason, error]) => `${reason} ${error}`)
      .sort(),
  )
  expect(getSection('Error reasons')).toContain(
    '| `too_long` | 422 `limit_exceeded` | `field`, `limit` (number) |',
  )
  expect(getSection('Error reasons')).not.toMatch(/undefined|NaN/)
})

test('a field has its type, whether it is required, its limits and its default', () => {
  expect(getSection('Pull deliveries')).toMatch(
    /^\| `limit` \| integer \| .+\*Limits:\* 1 to 1,000\. \*Default:\* `10`\. \|$/m,
  )
  expect(getSection('Pull deliveries')).toContain('| `id` | string, in path, **required** |')
  expect(getSection('Create an endpoint')).toContain('| `oauth2.client_id` | string, **required** |')
  expect(getSection('Create an endpoint')).toContain('| `standard_secret` | string, optional |')
})

test('every field has a description', () => {
  expect(markdown.match(/^.*\| (\*(Values|Limits|Default):[^|]*)? \|$/gm)).toBeNull()
})

test('every operation declares its error responses', () => {
  for (const { responses } of Object.values(openApiDocument.paths).flatMap(Object.values))
    expect(Object.keys(responses)).toEqual(expect.arrayContaining(['4XX', '500', '503']))
})

test('GET /docs needs no key, and its policy allows only its own stylesheet', async () => {
  const { status, headers, text } = await (await startLacre('SQLite'))
    .authenticateWith(null)
    .sendRequest('GET', '/docs')
  expect([status, headers.get('content-type')]).toEqual([200, 'text/html; charset=utf-8'])
  expect(headers.get('content-security-policy')).toMatch(
    /^default-src 'none'; style-src 'sha256-[\w+/]{43}='; base-uri 'none'; form-action 'none'; frame-ancestors 'none'$/,
  )
  expect(text).not.toMatch(/<script|<link|<img| style=/)

  const ids = Array.from(text.matchAll(/ id="([^"]*)"/g), ([, id]) => `#${id}`)
  const linkTargets = Array.from(text.matchAll(/ href="([^"]*)"/g), ([, href]) => href)
  expect(ids).toEqual([...new Set(ids)])
  expect(linkTargets.filter((href) => !ids.includes(href))).toEqual([])
})

test('a node with the role delivery does not serve /docs', async () => {
  const lacre = await startLacre('PostgreSQL', { role: 'delivery' })
  expect(await lacre.sendRequest('GET', '/docs')).toMatchObject(
    matchProblem(404, 'not_found', 'path_not_found'),
  )
})

test('under a prefix, the page is styled, loads nothing else, and fits a wide and a narrow screen', async () => {
  const { embedded } = await startLacre('SQLite')
  const server = express().use('/webhooks', embedded.handler).listen(0, '127.0.0.1')
  onTestFinished(() => void server.close())
  await once(server, 'listening')
  const browser = await launchChromium()
  onTestFinished(() => browser.close())
  const page = await browser.newPage()
  const [requestedUrls, consoleMessages] = [[], []]
  page.on('request', (request) => requestedUrls.push(request.url()))
  page.on('console', (message) => consoleMessages.push(message.text()))

  const url = `http://127.0.0.1:${server.address().port}/webhooks/docs`
  await page.goto(url)
  await page.getByRole('navigation').getByRole('link', { name: 'Rotate a secret' }).click()
  expect(page.url()).toBe(`${url}#rotate-a-secret`)
  expect(await page.locator('nav').evaluate((nav) => getComputedStyle(nav).position)).toBe('fixed')
  for (const width of [1280, 1120, 800, 360]) {
    await page.setViewportSize({ width, height: 800 })
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width)
  }
  expect([requestedUrls, consoleMessages]).toEqual([[url], []])
})
