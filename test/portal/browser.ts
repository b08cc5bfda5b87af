import axe from 'axe-core'
import type { Browser, BrowserContextOptions, Locator, Page } from 'playwright-core'
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest'
import { en } from '../../portal/src/i18n/en.ts'
import { ptBR } from '../../portal/src/i18n/pt-BR.ts'
import { ADMIN_KEY } from '../support/api.ts'
import { launchChromium } from './chromium.ts'

export const LANGUAGES = [
  ['pt-BR', ptBR],
  ['en', en],
] as const

/** A test has dozens of browser steps, each of which is much slower under CPU load. */
export const BROWSER_TEST_OPTIONS = { timeout: 240_000 }

/** Chromium logs this for each failed request. A test lists those that it causes in `expectedLoadErrors`. */
const LOAD_ERROR_PATTERN =
  /^Failed to load resource: (?:the server responded with a status of (\d+)|net::(\w+))/

/** Launches one Chromium per test file. Each page has its own context, and a console error fails the test. */
export function startBrowser() {
  let browser: Browser
  beforeAll(async () => {
    browser = await launchChromium()
  })
  afterAll(() => browser?.close())

  return async function openPage(
    url: string,
    { expectedLoadErrors = [], ...options }: BrowserContextOptions & { expectedLoadErrors?: string[] } = {},
  ) {
    const context = await browser.newContext({
      reducedMotion: 'reduce',
      timezoneId: 'America/Sao_Paulo',
      ...options,
    })
    context.setDefaultTimeout(60_000)
    const page = await context.newPage()
    const errors: string[] = []
    const requests: string[] = []
    page.on('pageerror', (error) => errors.push(error.message))
    page.on('console', (message) => {
      const [, status, networkError] = LOAD_ERROR_PATTERN.exec(message.text()) ?? []
      if (message.type() === 'error' && !expectedLoadErrors.includes(status ?? networkError))
        errors.push(message.text())
    })
    page.on('request', (request) => requests.push(`${request.url()} ${request.headers().referer ?? ''}`))
    onTestFinished(async () => {
      await context.close()
      expect(errors).toEqual([])
    })
    await page.goto(url)
    return { page, requests, errors, ...createPageActions(page) }
  }
}

function createPageActions(page: Page) {
  const exact = true
  /** Returns the open dialog, or the page if there is none. */
  const getActiveScope = async (): Promise<Page | Locator> =>
    (await page.getByRole('dialog').count()) > 0 ? page.getByRole('dialog') : page
  const createClickAction = (role) => async (name: string) =>
    (await getActiveScope()).getByRole(role, { name, exact }).first().click()
  const getField = (label: string) =>
    page.getByLabel(label, { exact }).and(page.locator('input, select, textarea'))
  return {
    getField,
    clickButton: createClickAction('button'),
    clickLink: createClickAction('link'),
    clickTab: createClickAction('tab'),
    clickMenuItem: createClickAction('menuitem'),
    toggleSection: (title: string) => page.locator('summary b').getByText(title, { exact }).click(),
    waitForText: (text: string | RegExp) => page.getByText(text).filter({ visible: true }).first().waitFor(),
    waitForDialogClose: () => page.getByRole('dialog').waitFor({ state: 'detached' }),
    getCodeText: (label: string) =>
      page.getByRole('figure', { name: label, exact }).locator('pre').first().textContent(),
    async signIn(texts, key = ADMIN_KEY) {
      await getField(texts.signIn.apiKey).fill(key)
      await page.keyboard.press('Enter')
    },
    /** Asserts that there is no serious axe violation and no horizontal overflow. */
    async assertAccessible() {
      if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source)
      const findings = await page.evaluate(async () => {
        await Promise.allSettled(
          document
            .getAnimations()
            .filter((animation) => animation instanceof CSSTransition)
            .map((animation) => animation.finished),
        )
        const { violations } = await window.axe.run({ resultTypes: ['violations'], preload: false })
        const seriousViolations = violations.filter(
          ({ impact }) => impact === 'serious' || impact === 'critical',
        )
        return {
          violations: seriousViolations.flatMap(({ id, nodes }) =>
            nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
          ),
          overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
        }
      })
      expect(findings).toEqual({ violations: [], overflow: 0 })
    },
  }
}

export async function createPortalLink(lacre, settings: object = {}, tenant = 'acme'): Promise<string> {
  return (await lacre.requestJson('POST', `/v1/tenants/${tenant}/portal_links`, settings)).url
}

export function interpolate(text: string, values: Record<string, string | number>): string {
  return text.replace(/\{\{(\w+)\}\}/g, (_, name) => String(values[name]))
}
