// Runs Biome with the project's configuration on generated files.
import { spawnSync } from 'node:child_process'
import { cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join, relative, resolve } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'

const DELIVERY_IMPORTS = ['lib', 'domain', 'signing', 'store', 'transports', 'cache', 'cluster', 'telemetry']
const TASK_IMPORTS = [...DELIVERY_IMPORTS, 'delivery', 'publish']
const SERVICE_IMPORTS = [...TASK_IMPORTS, 'settings', 'recovery', 'maintenance', 'notifications']
const SERVER_IMPORTS = [...SERVICE_IMPORTS, 'service', 'api']
const ALLOWED_IMPORTS = {
  lib: [],
  signing: [],
  sdk: ['signing'],
  domain: ['lib'],
  store: ['lib', 'domain'],
  transports: ['lib', 'domain'],
  cache: ['lib', 'domain', 'store'],
  cluster: ['lib', 'domain', 'store'],
  telemetry: ['lib', 'domain', 'store'],
  settings: ['lib', 'domain', 'signing', 'transports'],
  delivery: DELIVERY_IMPORTS,
  publish: [...DELIVERY_IMPORTS, 'delivery'],
  recovery: TASK_IMPORTS,
  maintenance: TASK_IMPORTS,
  notifications: TASK_IMPORTS,
  service: SERVICE_IMPORTS,
  api: ['lib', 'domain', 'service'],
  server: SERVER_IMPORTS,
  cli: [...SERVER_IMPORTS, 'server', 'sdk'],
}
const DIRECTORIES = Object.keys(ALLOWED_IMPORTS)
const ENTRY_POINTS = ['index.ts', 'outbox.ts']
const IMPORT_RULES = ['plugin', 'lint/style/noRestrictedImports', 'lint/suspicious/noImportCycles']

/** Lints `files`, a map from path to content, and returns the diagnostics of the import rules. */
function lintFiles(files) {
  const temporaryDirectory = mkdtempSync(join(tmpdir(), 'lacre-lint-'))
  onTestFinished(() => rmSync(temporaryDirectory, { recursive: true }))
  // The rules must not depend on the names of the directories above the checkout.
  const root = join(temporaryDirectory, 'src/portal')
  for (const path of ['biome.json', '.gitignore', 'scripts/import-direction.grit']) {
    cpSync(path, join(root, path))
  }
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true })
    writeFileSync(join(root, path), content)
  }
  const args = ['lint', '--reporter=json', '--max-diagnostics=none']
  const { stdout } = spawnSync(resolve('node_modules/.bin/biome'), args, { cwd: root, encoding: 'utf8' })
  return JSON.parse(stdout).diagnostics.filter(({ category }) => IMPORT_RULES.includes(category))
}

/** Asserts that Biome reports each `[importer, target, isAllowed]` if and only if `isAllowed` is false. */
function expectImportRules(imports) {
  const linesByFile = {}
  const labelsByLocation = new Map()
  for (const [importer, target] of imports) {
    const specifier = relative(dirname(importer), target).replace(/^(?!\.)/, './')
    linesByFile[importer] ??= []
    const lineNumber = linesByFile[importer].push(`import '${specifier}'`)
    labelsByLocation.set(`${importer}:${lineNumber}`, `${importer} -> ${target}`)
  }
  const files = Object.entries(linesByFile).map(([path, lines]) => [path, lines.join('\n')])
  const reported = lintFiles(Object.fromEntries(files)).map(({ location }) =>
    labelsByLocation.get(`${location.path}:${location.start.line}`),
  )
  const expected = imports
    .filter(([, , isAllowed]) => !isAllowed)
    .map(([importer, target]) => `${importer} -> ${target}`)
  expect(reported.sort()).toEqual(expected.sort())
}

test('every directory and file at the top of src has a rule', () => {
  expect(readdirSync('src').sort()).toEqual([...DIRECTORIES, ...ENTRY_POINTS].sort())
})

test('each directory may import only itself and its allowed directories, at any depth', () => {
  expectImportRules(
    DIRECTORIES.flatMap((from) =>
      DIRECTORIES.flatMap((to) =>
        ['file.ts', 'a/file.ts', 'a/b/c/d/file.ts'].map((filePath) => [
          `src/${from}/${filePath}`,
          `src/${to}/index.ts`,
          from === to || ALLOWED_IMPORTS[from].includes(to),
        ]),
      ),
    ),
  )
})

test('a directory with no rule may import no other', () => {
  expectImportRules([
    ['src/unlisted/file.ts', 'src/lib/index.ts', false],
    ['src/unlisted/file.ts', 'src/unlisted/other.ts', true],
    ['src/service/file.ts', 'src/unlisted/other.ts', false],
  ])
})

test('a subdirectory is not mistaken for the top-level directory of the same name', () => {
  expectImportRules([
    ['src/sdk/dedup/file.ts', 'src/sdk/api/client.ts', true],
    ['src/sdk/file.ts', 'src/api/client.ts', false],
    ['src/store/queries/endpoints/file.ts', 'src/store/queries/notifications/create.ts', true],
    ['src/store/file.ts', 'src/notifications/create.ts', false],
    ['src/server/file.ts', 'src/sdk/api/client.ts', false],
    ['src/service/endpoints/file.ts', 'src/service/index.ts', true],
    ['src/api/routes/file.ts', 'src/api/routes/outbox.ts', true],
  ])
})

test('no directory may import an entry point', () => {
  expectImportRules([
    ...DIRECTORIES.flatMap((from) => ENTRY_POINTS.map((to) => [`src/${from}/file.ts`, `src/${to}`, false])),
    ['src/outbox.ts', 'src/index.ts', false],
    ['src/index.ts', 'src/server/start-node.ts', true],
  ])
})

test('only server and cli may import the internals of the store', () => {
  expectImportRules(
    [...DIRECTORIES.map((name) => `${name}/file.ts`), ...ENTRY_POINTS].flatMap((importer) =>
      ['store.ts', 'sqlite/open.ts', 'queries/index.ts'].map((filePath) => [
        `src/${importer}`,
        `src/store/${filePath}`,
        /^(store|server|cli)\//.test(importer),
      ]),
    ),
  )
})

test('only node-clock.ts may be imported from outside src/cluster/clock', () => {
  expectImportRules([
    ...['cluster', 'delivery', 'server', 'cli'].flatMap((from) => [
      [`src/${from}/file.ts`, 'src/cluster/clock/node-clock.ts', true],
      [`src/${from}/file.ts`, 'src/cluster/clock/database-clock.ts', false],
    ]),
    ['src/cluster/clock/file.ts', 'src/cluster/clock/database-clock.ts', true],
  ])
})

test('the portal may import two files of src', () => {
  expectImportRules(
    ['portal/vite.config.ts', 'portal/src/file.ts', 'portal/src/a/file.tsx'].flatMap((importer) => [
      [importer, 'src/sdk/api/index.ts', true],
      [importer, 'src/domain/portal-config.ts', true],
      [importer, 'portal/src/api/index.ts', true],
      [importer, 'src/sdk/api/client.ts', false],
      [importer, 'src/index.ts', false],
      ...DIRECTORIES.map((to) => [importer, `src/${to}/index.ts`, false]),
    ]),
  )
})

test('every form of import is checked', () => {
  const statements = [
    "import type { A } from '../api/app.ts'",
    "export * from '../api/app.ts'",
    "export type { B } from '../api/app.ts'",
    "await import('../api/app.ts')",
    "export type C = import('../api/app.ts').C",
  ]
  expect(lintFiles({ 'src/lib/file.ts': statements.join('\n') }).map(({ message }) => message)).toEqual(
    statements.map(() => 'src/lib may not import src/api.'),
  )
})

test('a specifier that is not the shortest path inside src is reported', () => {
  const specifiers = ['./../api/app.ts', '../lib/../api/app.ts', '../../src/api/app.ts', '../../test/file.ts']
  const content = specifiers.map((specifier) => `import '${specifier}'`).join('\n')
  expect(lintFiles({ 'src/lib/file.ts': content }).map(({ message }) => message)).toEqual(
    specifiers.map(() => 'Use the shortest relative path, to a file inside src.'),
  )
})

test('a cycle of type imports is reported', () => {
  const diagnostics = lintFiles({
    'src/lib/a.ts': "import type { B } from './b.ts'\nexport type A = B[]",
    'src/lib/b.ts': "import type { A } from './a.ts'\nexport type B = { a: A }",
    'src/lib/c.ts': "import type { A } from './a.ts'\nexport type C = A",
  })
  expect(diagnostics.map(({ category, location }) => `${location.path} ${category}`).sort()).toEqual([
    'src/lib/a.ts lint/suspicious/noImportCycles',
    'src/lib/b.ts lint/suspicious/noImportCycles',
  ])
})
