import { describe, expect, test } from 'vitest'
import { openStore } from '../../src/server/open-store.ts'
import { readSettings } from '../../src/settings/read.ts'
import { createEmptyStorage, ENGINES } from '../support/engines.ts'
import { startLacre } from '../support/lacre.ts'

describe.each(ENGINES)('on %s', (engine) => {
  test.each([
    ['throws during validation', { pattern: 'a'.repeat(100_000) }],
    ['does not compile', { pattern: '(' }],
  ])('a stored schema that %s fails only its own requests', async (_, schema) => {
    const storage = await createEmptyStorage(engine)
    // Bypasses the API, which may reject the schema.
    const { store } = await openStore(readSettings(storage), { holdsServerLock: false })
    await store.putEventType({
      name: 'invalid',
      description: null,
      schema: JSON.stringify(schema),
      example: null,
      updated_at: 0,
    })
    await store.close()
    const lacre = await startLacre(engine, storage)

    // Queued synchronously, so they share a group commit.
    const types = ['valid', 'valid', 'invalid', 'valid']
    const results = await Promise.allSettled(types.map((type) => lacre.embedded.publish({ type, data: 'a' })))
    expect(results.map(({ status }) => status)).toEqual(['fulfilled', 'fulfilled', 'rejected', 'fulfilled'])
    const response = await lacre.sendRequest('POST', '/v1/events', { type: 'invalid', data: 'a' })
    expect(response).toMatchObject({
      status: 422,
      body: {
        code: 'schema_violation',
        detail: expect.stringContaining('cannot be validated'),
        params: { field: 'data', event_type: 'invalid' },
      },
    })
    expect(response.text.length).toBeLessThan(1000)
    expect((await lacre.sendRequest('GET', '/readyz')).status).toBe(200)
  })
})
