import { expect, test } from 'vitest'
import { startServerProcess } from '../support/command.ts'
import { createEmptyStorage, ENGINES } from '../support/engines.ts'
import { matchIdempotencyConflict } from './problem-matcher.ts'

const HEAP_LIMIT_MB = 80
const STORED_EVENT_COUNT = 120

test.each(ENGINES)(
  'on %s, reusing the keys of large events is a 409 that loads no payload',
  async (engine) => {
    // The stored payloads exceed the heap limit, so loading them would crash the process.
    const env = { NODE_OPTIONS: `--max-old-space-size=${HEAP_LIMIT_MB}` }
    const lacre = await startServerProcess(await createEmptyStorage(engine), { env })
    const keys = Array.from({ length: STORED_EVENT_COUNT }, (_, index) => `key-${index}`)
    const data = 'x'.repeat(1_000_000)
    const ids = []
    for (const idempotency_key of keys) ids.push((await lacre.publishEvent({ idempotency_key, data })).id)

    const events = keys.map((idempotency_key) => ({ type: 'deal.won', data: 1, idempotency_key }))
    const response = await lacre.sendRequest('POST', '/v1/events/batch', { events })
    expect(response).toMatchObject(matchIdempotencyConflict('data', 'events[0].idempotency_key'))
    expect(response.body.field).toBe('events[0].idempotency_key')

    expect((await lacre.publishEvent({ idempotency_key: keys[0], data })).id).toBe(ids[0])
    const sameSize = { type: 'deal.won', idempotency_key: keys[0], data: 'y'.repeat(data.length) }
    expect(await lacre.sendRequest('POST', '/v1/events', sameSize)).toMatchObject(
      matchIdempotencyConflict('data'),
    )
  },
)
