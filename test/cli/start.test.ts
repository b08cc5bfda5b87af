import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect, test } from 'vitest'
import { runCommand } from '../support/command.ts'
import { createTemporaryDirectory } from '../support/engines.ts'

/** Runs the command, and returns its output and the URLs of the modules that it imports. */
async function traceImports(...args) {
  const directory = createTemporaryDirectory()
  const [logPath, hooksPath, preloadPath] = ['log', 'hooks.mjs', 'preload.mjs'].map((name) =>
    join(directory, name),
  )
  writeFileSync(
    hooksPath,
    `import { appendFileSync } from 'node:fs'
    export function load(url, context, next) {
      appendFileSync(${JSON.stringify(logPath)}, url + '\\n')
      return next(url, context)
    }`,
  )
  writeFileSync(preloadPath, `(await import('node:module')).register('${pathToFileURL(hooksPath)}')`)
  const { stdout } = await runCommand(args, { env: { NODE_OPTIONS: `--import ${preloadPath}` } })
  return { stdout, modules: readFileSync(logPath, 'utf8') }
}

test('--help names every command, and loads no server', async () => {
  const { stdout, modules } = await traceImports('--help')
  for (const name of 'serve listen verify sign send endpoints deliveries keys types migrate'.split(' '))
    expect(stdout).toMatch(new RegExp(`^  ${name} `, 'm'))
  expect(modules).not.toMatch(/dist\/(api|service|delivery)\//)
  expect(modules).not.toMatch(
    /node_modules\/(fastify|kysely|pg|better-sqlite3|undici|ajv|pino|json-schema-to-typescript)\//,
  )
})

test('verify loads one package, and nothing of the client or the settings', async () => {
  const { stdout, modules } = await traceImports('verify', '--secret', 'a', '--signature', 't=1,v1=0')
  expect(stdout).toContain('Not valid')
  expect(new Set(modules.match(/(?<=node_modules\/)[^/]+/g))).toEqual(new Set(['commander']))
  expect(modules).not.toMatch(/dist\/(sdk\/api|settings)\//)
})
