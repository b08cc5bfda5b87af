import type { Browser, Page } from 'playwright-core'
import { launchChromium } from '../../test/portal/chromium.ts'
import { registerCleanup } from '../harness/cleanup.ts'
import { HISTORY_TYPES, seedHistory } from '../harness/history.ts'
import { startReceiver } from '../harness/receiver.ts'
import { interleaveTrials, type Trial } from '../harness/rounds.ts'
import { Workload } from '../harness/workload.ts'
import type { Options } from '../options.ts'
import type { Row, Table } from '../report/table.ts'
import { API_KEY } from '../senders/api.ts'
import { ENGINES, type Engine, type Lacre, startLacre } from '../senders/lacre.ts'

const SMALL_HISTORY_DELIVERIES = 10_000
const TENANT_COUNT = 4
const DELIVERIES_PER_EVENT = 4
const ROW_SELECTOR = 'tbody tr'
const CHART_SELECTOR = '.plot'

interface SeededServer {
  lacre: Lacre
  /** By page name. */
  pageTrials: Record<string, Trial<{ ms: number }>>
  firstPageBytes: number
}

/**
 * Times a full navigation, until the first frame that matches all `selectors` and has no loading placeholder.
 */
async function timePageLoad(page: Page, url: string, selectors: string[]): Promise<{ ms: number }> {
  await page.goto('about:blank')
  await page.goto(url, { waitUntil: 'commit' })
  const ms = await page.evaluate<number>(`new Promise(function pollPage(resolve, reject) {
    const hasElement = (selector) => document.querySelector(selector)
    if (${JSON.stringify(selectors)}.every(hasElement) && !hasElement('[aria-busy=true]')) resolve(performance.now())
    else if (performance.now() > 30000) reject(new Error(location.hash + ' shows: ' + document.body.innerText))
    else requestAnimationFrame(() => pollPage(resolve, reject))
  })`)
  return { ms }
}

/** Times a visit with an empty cache, and lists the assets that it requested. */
async function timeFirstVisit(
  browser: Browser,
  link: string,
): Promise<{ ms: number; assetUrls: Set<string> }> {
  const page = await browser.newPage()
  const assetUrls = new Set<string>()
  page.on('request', (request) => request.url().includes('/portal/') && assetUrls.add(request.url()))
  const { ms } = await timePageLoad(page, link, [ROW_SELECTOR, CHART_SELECTOR])
  await page.close()
  return { ms, assetUrls }
}

/** Requests each asset again with gzip, since Chromium accepts the smaller Brotli. */
async function sumGzippedBytes(assetUrls: Set<string>): Promise<number> {
  let totalBytes = 0
  for (const assetUrl of assetUrls) {
    const response = await fetch(assetUrl, { headers: { 'accept-encoding': 'gzip' } })
    totalBytes += Number(response.headers.get('content-length') ?? Number.NaN)
    await response.arrayBuffer()
  }
  return totalBytes
}

async function startSeededServer(
  browser: Browser,
  engine: Engine,
  deliveryCount: number,
): Promise<SeededServer> {
  const lacre = await startLacre({ engine })
  const { tenants, endpointIds } = await Workload.create(lacre, {
    tenantCount: TENANT_COUNT,
    origins: [await startReceiver()],
  })
  await seedHistory(lacre, deliveryCount, DELIVERIES_PER_EVENT)
  for (const type of HISTORY_TYPES) await lacre.request('PUT', `/v1/event_types/${type}`, { example: {} })
  await lacre.request('POST', '/v1/api_keys', { role: 'publish' })
  const { url: link } = await lacre.request<{ url: string }>(
    'POST',
    `/v1/tenants/${tenants[0]}/portal_links`,
    {},
  )

  async function signIn(
    url: string,
  ): Promise<(path: string, ...selectors: string[]) => Trial<{ ms: number }>> {
    const page = await browser.newPage()
    await timePageLoad(page, url, [CHART_SELECTOR])
    await page.goto('about:blank')
    return (path, ...selectors) =>
      async () => {
        const timing = await timePageLoad(page, `${lacre.url}/portal/#${path}`, selectors)
        // An open page keeps polling, which would slow the next one.
        await page.goto('about:blank')
        return timing
      }
  }
  const createPortalTrial = await signIn(link)
  const createDashboardTrial = await signIn(`${lacre.url}/portal/#token=${API_KEY}`)
  const pageTrials: SeededServer['pageTrials'] = {
    'Portal: first visit': async () => ({ ms: (await timeFirstVisit(browser, link)).ms }),
    'Portal: endpoints': createPortalTrial('/endpoints', ROW_SELECTOR, CHART_SELECTOR),
    'Portal: an endpoint': createPortalTrial(`/endpoints/${endpointIds[0]}`, ROW_SELECTOR),
    'Portal: editing an endpoint': createPortalTrial(`/endpoints/${endpointIds[0]}/edit`, 'form'),
    'Portal: deliveries': createPortalTrial('/deliveries', ROW_SELECTOR),
    'Portal: event types': createPortalTrial('/catalogue', '.collapsible'),
    'Dashboard: overview': createDashboardTrial('/overview', '.tiles', CHART_SELECTOR),
    'Dashboard: tenants': createDashboardTrial('/tenants', ROW_SELECTOR),
    'Dashboard: a tenant': createDashboardTrial(`/tenants/${tenants[0]}`, ROW_SELECTOR, CHART_SELECTOR),
    'Dashboard: endpoints': createDashboardTrial('/endpoints', ROW_SELECTOR),
    'Dashboard: events': createDashboardTrial('/events', ROW_SELECTOR),
    'Dashboard: deliveries': createDashboardTrial('/deliveries', ROW_SELECTOR),
    'Dashboard: API keys': createDashboardTrial('/keys', ROW_SELECTOR),
    'Dashboard: alerts': createDashboardTrial('/alerts', '.empty'),
    'Dashboard: audit trail': createDashboardTrial('/audit', ROW_SELECTOR),
  }
  return {
    lacre,
    pageTrials,
    firstPageBytes: await sumGzippedBytes((await timeFirstVisit(browser, link)).assetUrls),
  }
}

async function timePages(
  smallServer: SeededServer,
  largeServer: SeededServer,
  options: Options,
): Promise<Row[]> {
  const rows: Row[] = []
  for (const [name, trial] of Object.entries(smallServer.pageTrials)) {
    const timings = await interleaveTrials(
      { small: trial, large: largeServer.pageTrials[name] as typeof trial },
      options,
    )
    const [smallMs, largeMs] = [...timings.values()].map(({ ms }) => ms) as [number, number]
    rows.push({
      Page: name,
      [`ms at ${SMALL_HISTORY_DELIVERIES}`]: smallMs,
      [`ms at ${options.readHistory}`]: largeMs,
      '×': largeMs / smallMs,
    })
  }
  return rows
}

export async function runBenchmark(options: Options): Promise<Table[]> {
  const browser = await launchChromium()
  registerCleanup(() => browser.close())
  const tables: Table[] = []
  for (const engine of ENGINES) {
    const smallServer = await startSeededServer(browser, engine, SMALL_HISTORY_DELIVERIES)
    const largeServer = await startSeededServer(browser, engine, options.readHistory)
    tables.push({
      title: `Pages in Chromium on ${engine}, by deliveries stored`,
      note: `The first page is ${Math.round(smallServer.firstPageBytes / 1000)} KB gzipped. Only the first visit has an empty cache.`,
      rows: await timePages(smallServer, largeServer, options),
    })
    for (const { lacre } of [smallServer, largeServer]) await lacre.stop()
  }
  return tables
}
