import { spawnSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect, test } from 'vitest'
import { generateTypeMap } from '../../src/cli/types/type-map.ts'
import { createTemporaryDirectory } from '../support/engines.ts'
import { startReceiver } from '../support/receiver.ts'
import { startCliFixture } from './server-fixture.ts'

/** Compiles `usage` against events.ts in `directory`, and returns the compiler's errors. */
function getCompilerErrors(directory, usage) {
  writeFileSync(join(directory, 'usage.ts'), `import type { Events } from './events'\n${usage}`)
  const args = ['--noEmit', '--strict', '--erasableSyntaxOnly', 'usage.ts']
  return spawnSync(resolve('node_modules/.bin/tsc'), args, { cwd: directory, encoding: 'utf8' }).stdout
}

const buildObjectSchema = (properties, options = {}) => ({
  type: 'object',
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
  ...options,
})

test('the catalogue becomes a type map that the compiler enforces', async () => {
  const { api, runJson, runCli, writeTempFile, directory } = await startCliFixture()
  const dealSchema = buildObjectSchema(
    {
      stage: { enum: ['won', 'lost'] },
      owner: { $ref: '#/$defs/person' },
      pair: { type: 'array', prefixItems: [{ type: 'string' }, { type: 'number' }] },
      any: { description: 'Anything.' },
    },
    { title: 'Deal', $defs: { person: buildObjectSchema({ name: { type: ['string', 'null'] } }) } },
  )
  const flags = [
    '--schema-file',
    writeTempFile(`\uFEFF${JSON.stringify(dealSchema)}\r\n`),
    '--description',
    'A deal.\nWon.',
  ]
  await runJson('event-types', 'put', 'deal.won', ...flags)
  await runJson('event-types', 'put', '2fa/sent', '--example-file', writeTempFile('{"id":9007199254740993}'))
  expect((await runCli(['event-types', 'get', '2fa/sent'])).stdout).toContain('9007199254740993')
  await api.eventTypes.put('deal_won', {
    schema: { $ref: '#/$defs/person', $defs: { person: { type: 'integer' } } },
  })
  await api.eventTypes.put('tree', {
    schema: buildObjectSchema({ children: { type: 'array', items: { $ref: '#' } } }),
  })
  await runJson('event-types', 'put', 'gone')
  await runJson('event-types', 'delete', 'gone')
  expect(await runJson('event-types', 'list')).toHaveLength(4)

  expect(await runCli(['types', '--out', join(directory, 'events.ts')])).toMatchObject({
    code: 0,
    stderr: '',
  })
  const usage = `
    export const all: Events = {
      'deal.won': { stage: 'won', owner: { name: null }, pair: ['a', 1], any: 1 },
      '2fa/sent': [],
      deal_won: 1,
      tree: { children: [{ children: [] }] },
    }
    // @ts-expect-error
    all['deal.won'].stage = 'open'
    // @ts-expect-error
    all['deal.won'].owner.name = 1
    // @ts-expect-error
    all.deal_won = 'a'
    // @ts-expect-error
    all.tree.children = [1]`
  expect(getCompilerErrors(directory, usage)).toBe('')
})

test('a schema can read no file, fetch no URL and add no code', async () => {
  const directory = createTemporaryDirectory()
  const externalFile = join(directory, 'outside.json')
  writeFileSync(externalFile, '{"const":"LEAKED"}')
  const httpServer = await startReceiver()
  const code = '*/ INJECTED() /*'
  const references = [
    externalFile,
    pathToFileURL(externalFile).href,
    httpServer.url,
    '#/default',
    '#/properties/fixed/const',
  ]
  const schema = buildObjectSchema(
    {
      ...Object.fromEntries(references.map(($ref, index) => [`ref${index}`, { $ref }])),
      fixed: { const: { $ref: externalFile, tsType: 'INJECTED' } },
      pasted: { tsType: 'INJECTED', title: code, description: `${code}\x1b[2J` },
      named: { enum: ['a'], tsEnumNames: ['INJECTED'] },
      keyed: { type: 'object', patternProperties: { [code]: { type: 'string' } } },
      "': INJECTED, '": { const: "' | INJECTED | '" },
    },
    { $id: httpServer.url, description: code, default: { tsType: 'INJECTED' } },
  )
  const typeMap = await generateTypeMap([{ name: 'a', description: code, schema }])
  expect(typeMap).toContain('ref0: unknown')
  expect(typeMap).not.toMatch(/LEAKED|[^\P{Cc}\n]/u)
  expect(httpServer.requests).toEqual([])
  writeFileSync(join(directory, 'events.ts'), typeMap)
  expect(getCompilerErrors(directory, "export const named: Events['a']['named'] = 'a'")).toBe('')
})
