import fc from 'fast-check'
import { expect, test } from 'vitest'
import { getRetryDelayMs, parseRetryAfterMs } from '../../src/domain/retry-policy.ts'
import { DAY, HOUR } from '../../src/lib/clock.ts'
import { assertProperty } from '../support/property.ts'

const NOW = Date.parse('2027-01-02T12:00:00Z')

test('a delay is within 10% of the schedule, and Retry-After only extends it, up to an hour', () => {
  const randomFractions = fc.double({ min: 0, max: 1, maxExcluded: true, noNaN: true })
  const retryAfterValues = fc.oneof(fc.nat(2 * HOUR), fc.constant(Number.POSITIVE_INFINITY))
  return assertProperty(
    fc.property(
      fc.array(fc.nat(DAY)),
      fc.integer({ min: 1, max: 9 }),
      randomFractions,
      retryAfterValues,
      (schedule, attemptNumber, randomFraction, retryAfterMs) => {
        const [baseDelayMs, extendedDelayMs] = [
          getRetryDelayMs(attemptNumber, schedule, randomFraction),
          getRetryDelayMs(attemptNumber, schedule, randomFraction, retryAfterMs),
        ]
        if (attemptNumber > schedule.length)
          return void expect([baseDelayMs, extendedDelayMs]).toEqual([null, null])
        const scheduledDelayMs = schedule[attemptNumber - 1]
        expect(Math.abs(baseDelayMs - scheduledDelayMs)).toBeLessThanOrEqual(scheduledDelayMs / 10 + 0.501)
        expect(extendedDelayMs).toBe(Math.max(baseDelayMs, Math.min(retryAfterMs, HOUR)))
      },
    ),
    1000,
  )
})

test('jitter both shortens and extends a delay', () => {
  expect([0, 0.5, 0.999999].map((randomFraction) => getRetryDelayMs(1, [60_000], randomFraction))).toEqual([
    54_000, 60_000, 66_000,
  ])
})

test.each([
  [429, ' 120 ', 120_000],
  [503, 'Sat, 02 Jan 2027 12:02:00 GMT', 120_000],
  [503, 'Saturday, 02-Jan-27 12:02:00 GMT', 120_000],
  [503, 'Sat Jan  2 12:02:00 2027', 120_000],
  [503, 'Sat, 02 Jan 2027 11:00:00 GMT', 0],
  [503, 'Sat, 02 Jan 2027 09:02:00 -0300', 120_000],
  [429, '2.0', 2000],
  [429, '0.25', 250],
  [429, '7, 7', 7000],
  [429, '1.2.3', 0],
  [500, '120', 0],
  [429, '-5', 0],
  [429, 'soon', 0],
  [429, '', 0],
  [429, undefined, 0],
])('%i with Retry-After %j requests %i ms', (status, header, expectedMs) => {
  expect(parseRetryAfterMs(status, header, NOW)).toBe(expectedMs)
})
