// Replaces dist/cli with a bundle of the CLI and the SQLite worker. Node takes longer to resolve and link
// a thousand small modules than to evaluate them, and keeps a record of each in memory.
import { readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { buildSync } from 'esbuild'
import { PROJECT_ROOT } from './run.mjs'

/** Each has hundreds of ES modules. Every other dependency is loaded from node_modules. */
const INLINED_PACKAGES = ['kysely', '@sinclair/typebox']
/** Scripts run these once per webhook, so they are bundled into main.js for a faster start. */
const INLINED_COMMANDS = ['verify', 'sign']

function readLicense(name) {
  const packageDirectory = join(PROJECT_ROOT, 'node_modules', name)
  const filePath = readdirSync(packageDirectory).find((entry) => /^license/i.test(entry))
  return `# ${name}\n\n${readFileSync(join(packageDirectory, filePath), 'utf8')}`
}

export function bundleCli(distDirectory) {
  const { dependencies } = JSON.parse(readFileSync(join(PROJECT_ROOT, 'package.json'), 'utf8'))
  const externalPackages = Object.keys(dependencies).filter((name) => !INLINED_PACKAGES.includes(name))
  const outdir = join(distDirectory, 'bundle')
  const options = { absWorkingDir: PROJECT_ROOT, outdir, bundle: true, format: 'esm', platform: 'node' }
  const mainFile = join(distDirectory, 'cli/main.js')
  const commandNames = Array.from(
    readFileSync(mainFile, 'utf8').matchAll(/import\(.\.\/([\w-]+)\.js/g),
    ([, name]) => name,
  )
  const commandEntryPoints = Object.fromEntries(
    commandNames
      .filter((name) => !INLINED_COMMANDS.includes(name))
      .map((name) => [name, join(distDirectory, `cli/${name}.js`)]),
  )

  buildSync({
    ...options,
    entryPoints: [mainFile],
    external: [...externalPackages, ...Object.values(commandEntryPoints)],
  })
  buildSync({
    ...options,
    entryPoints: {
      ...commandEntryPoints,
      watchdog: join(distDirectory, 'cli/listen/watchdog.js'),
      'sqlite-worker': join(distDirectory, 'store/sqlite/worker.js'),
    },
    splitting: true,
    external: externalPackages,
  })
  writeFileSync(join(outdir, 'licenses.md'), INLINED_PACKAGES.map(readLicense).join('\n'))
  rmSync(join(distDirectory, 'cli'), { recursive: true })
  renameSync(outdir, join(distDirectory, 'cli'))
}
