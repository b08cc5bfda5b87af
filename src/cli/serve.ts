import { resolve } from 'node:path'
import { Command } from 'commander'
import { VERSION } from '../lib/version.ts'
import { readSettings } from '../settings/read.ts'
import { SETTING_NAMES, type Settings } from '../settings/table.ts'
import { addSettingFlags, collectSettings } from './setting-flags.ts'

const EXAMPLES = `
Every flag is also a variable: --data-dir is LACRE_DATA_DIR. These two are variables only:
  LACRE_API_KEY         an admin key of 24 characters or more; generated at the first start if unset
  LACRE_ENCRYPTION_KEY  64 hex characters; required on PostgreSQL

Examples:
  $ lacre serve --allow-network 127.0.0.1
  $ lacre serve --env-file examples/rumo.env
  $ LACRE_ENCRYPTION_KEY=... lacre serve --database-url postgres://lacre@db/lacre --host 0.0.0.0`

function formatBanner(settings: Settings, url: string, newKey: string | null): string {
  const dataLocation = settings.databaseUrl === null ? resolve(settings.dataDir) : 'PostgreSQL'
  const listeningLine = `Lacre ${VERSION} is listening on ${url}, with its data in ${dataLocation}`
  if (settings.role === 'delivery') return `${listeningLine}\nThis node only delivers.`
  const keyLines =
    newKey === null ? '' : `\nYour admin key, shown only once:\n\n  export LACRE_API_KEY=${newKey}\n`
  return `${listeningLine}
Dashboard: ${settings.publicUrl ?? url}/portal/
API reference: ${settings.publicUrl ?? url}/docs
${keyLines}
Next, register an endpoint with your receiver's URL, or follow docs/tutorial.md to try one on this machine:

  curl ${url}/v1/webhook_endpoints \\
    -H "Authorization: Bearer $LACRE_API_KEY" -H 'Content-Type: application/json' \\
    -d '{"url":"https://example.com/webhooks"}'
`
}

async function runServe(flags: object): Promise<void> {
  const settings = readSettings(collectSettings(flags, SETTING_NAMES))
  const { startNode } = await import('../server/start-node.ts')
  const { createFirstAdminKey } = await import('../service/keys.ts')
  // Registered before any attempt starts. A terminal and npm both forward a signal, so repeats are ignored.
  const stopSignal = new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, resolve)
  })
  const node = await startNode(settings)
  try {
    const url = await node.listen()
    // Created after `listen` succeeds, so that a failed start never stores a key that was not printed.
    const newKey =
      settings.apiKey === null && settings.role !== 'delivery'
        ? await createFirstAdminKey(node.service)
        : null
    console.log(formatBanner(settings, url, newKey))
    node.service.log.info({ signal: await stopSignal }, 'Stopping once the in-flight attempts have finished')
  } finally {
    await node.close()
  }
}

export const command: Command = addSettingFlags(new Command('serve'), SETTING_NAMES)
  .description('Run the service: the API, the portal and delivery.')
  .addHelpText('after', EXAMPLES)
  .action(runServe)
