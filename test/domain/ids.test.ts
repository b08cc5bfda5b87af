import fc from 'fast-check'
import { expect, test } from 'vitest'
import { getIdBoundary, getIdTime, IdGenerator } from '../../src/domain/ids.ts'
import { assertProperty } from '../support/property.ts'

const timeArbitrary = fc.integer({ min: 10_000, max: 2 ** 47 })

test('ids are ULIDs that increase monotonically, even if the clock moves backward', () => {
  const clockReadings = fc.array(fc.tuple(fc.integer({ min: -8, max: 8 }), fc.constantFrom(1, 2, 2100)), {
    maxLength: 6,
  })
  const idPattern = /^evt_[0-9A-HJKMNP-TV-Z]{26}$/
  return assertProperty(
    fc.property(timeArbitrary, clockReadings, (startMs, readings) => {
      const generator = new IdGenerator()
      let [previousId, maxTimeMs] = ['', 0]
      for (const [offsetQuarterMs, idCount] of readings) {
        const now = startMs + offsetQuarterMs / 4
        maxTimeMs = Math.max(maxTimeMs, Math.floor(now))
        for (let index = 0; index < idCount; index++) {
          const id = generator.generateId('evt', now)
          if (id <= previousId || !idPattern.test(id))
            throw new Error(`${id} was generated after ${previousId}`)
          previousId = id
        }
        expect(getIdTime(previousId)).toBe(maxTimeMs)
      }
    }),
    100,
  )
})

test('a boundary separates the ids before a time from all others', () =>
  assertProperty(
    fc.property(
      timeArbitrary,
      fc.oneof(fc.integer({ min: -2, max: 2 }), fc.maxSafeInteger()),
      (time, offset) => {
        expect(new IdGenerator().generateId('dlv', time) > getIdBoundary('dlv', time + offset)).toBe(
          offset <= 0,
        )
      },
    ),
  ))

test('two nodes generate different ids in the same millisecond, with the time encoding of the ULID specification', () => {
  const ids = Array.from({ length: 1000 }, () => new IdGenerator().generateId('evt', 1469918176385))
  expect(new Set(ids).size).toBe(1000)
  expect(ids[0].slice(0, 14)).toBe('evt_01ARYZ6S41')
})
