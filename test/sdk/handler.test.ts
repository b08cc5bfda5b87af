import { expect, test, vi } from 'vitest'
import { createHandler, memoryStore } from '../../src/sdk/index.ts'
import { buildEventBody, invokeHandler, SECRET } from './fixtures.ts'

const secret = SECRET

test('routes by type, and acknowledges a type that has no listener', async () => {
  const [onDealWon, onOtherEvent] = [vi.fn(), vi.fn()]
  const on = { 'deal.won': onDealWon }
  expect(await invokeHandler(createHandler({ secret, on }), buildEventBody('a', 'constructor'))).toBe(
    '200 ignored',
  )
  const handler = createHandler({ secret, on, onEvent: onOtherEvent })
  await invokeHandler(handler, buildEventBody('b'))
  await invokeHandler(handler, buildEventBody('c', 'deal.lost'))
  expect([onDealWon, onOtherEvent].map(({ mock }) => mock.calls.map(([event]) => event.id))).toEqual([
    ['b'],
    ['c'],
  ])
})

test('a test request is never a duplicate', async () => {
  const handler = createHandler({ secret, store: memoryStore(), on: { test() {} } })
  for (const _ of [1, 2])
    expect(await invokeHandler(handler, buildEventBody(undefined, 'test'))).toBe('200 handled')
})

test.each(['timestamped', 'standard', 'svix'])(
  'with no envelope, %s deduplicates by its header',
  async (scheme) => {
    const onPayload = vi.fn()
    const handler = createHandler({ secret, store: memoryStore(), envelope: false, onPayload })
    const sendBody = (body, id) => invokeHandler(handler, body, { id, schemes: [scheme] })
    const responses = [
      await sendBody('{"id":"x"}', 'a'),
      await sendBody('{"id":"x"}', 'b'),
      await sendBody('{"id":"x"}', 'a'),
    ]
    expect([...responses, await sendBody('null', 'c')]).toEqual([
      '200 handled',
      '200 handled',
      '200 duplicate',
      '200 handled',
    ])
    expect(onPayload).toHaveBeenLastCalledWith(null, expect.objectContaining({ id: 'c' }))
  },
)

test.each([
  { secret: undefined },
  { secret: '' },
  { maxBodyBytes: Number.NaN },
  { claimSeconds: 0 },
  { toleranceSeconds: Number.NaN },
  { onEvent: undefined },
  { on: { a: undefined } },
  { envelope: false },
])('the option %o throws at creation', (invalidOptions) => {
  expect(() => createHandler({ secret, onEvent() {}, ...invalidOptions })).toThrow(TypeError)
})

test.each([
  ['claim', '500 handler_failed', 0],
  ['complete', '200 handled', 1],
])(
  "a store's failure to %s is reported, and the response is %s",
  async (method, expectedResponse, expectedCallCount) => {
    const [onEvent, onError, storeError] = [vi.fn(), vi.fn(), new Error('down')]
    const store = { ...memoryStore(), [method]: () => Promise.reject(storeError) }
    expect(await invokeHandler(createHandler({ secret, store, onEvent, onError }), buildEventBody('a'))).toBe(
      expectedResponse,
    )
    expect(onEvent).toHaveBeenCalledTimes(expectedCallCount)
    expect(onError).toHaveBeenCalledWith(storeError)
  },
)
