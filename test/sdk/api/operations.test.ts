import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { generateFiles } from '../../../scripts/api-types.ts'
import { ROUTES } from '../../../src/api/routes/index.ts'
import { ApiClient } from '../../../src/sdk/index.ts'

test("the client's types match the server's routes", async () => {
  for (const [path, text] of Object.entries(await generateFiles())) {
    expect(readFileSync(path, 'utf8'), 'Run: npm run api-types').toBe(text)
  }
})

test('every operation under /v1 has a method', async () => {
  const actual = []
  const fetch = async (url, { method }) => {
    actual.push(`${method} ${new URL(url).pathname}`)
    return Response.json({ data: [], next_cursor: null })
  }
  const client = new ApiClient({ apiKey: 'key', baseUrl: 'http://127.0.0.1', fetch })
  const { transport, ...groups } = client
  const methodNames = Object.getOwnPropertyNames(ApiClient.prototype).filter((name) => name !== 'constructor')
  for (const name of methodNames) await client[name]()
  for (const [name, method] of Object.values(groups).flatMap(Object.entries)) {
    const result = await method(name === 'publishBatch' ? [] : 'ID', 'ID')
    await result.page?.()
  }
  const operations = ROUTES.filter(({ path }) => path.startsWith('/v1/'))
  const expected = operations.map(({ method, path }) => `${method} ${path.replace(/\{\w+\}/g, 'ID')}`)
  expect(actual.sort(), 'Add the method to src/sdk/api/client.ts').toEqual(expected.sort())
})
