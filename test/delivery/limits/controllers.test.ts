import { describe, expect, test } from 'vitest'
import { AdaptiveConcurrencyLimiter } from '../../../src/delivery/limits/adaptive-concurrency-limiter.ts'
import { AdaptiveRateLimiter } from '../../../src/delivery/limits/adaptive-rate-limiter.ts'
import { OutageDetector } from '../../../src/delivery/limits/outage-detector.ts'
import { HOUR, MINUTE, SECOND } from '../../support/delivery-fixture.ts'

const TIMEOUT_MS = 10 * SECOND

type SimulatedReceiver = (now: number) => { latencyMs: number; isThrottled?: boolean }

/** Sends a backlog through both limiters, on a simulated clock with steps of 1 ms. */
function simulate(receiver: SimulatedReceiver, durationMs: number, maxConcurrency: number | null = null) {
  const [concurrency, rate] = [new AdaptiveConcurrencyLimiter(), new AdaptiveRateLimiter()]
  const endTimes = { success: [] as number[], throttled: [] as number[], retryable: [] as number[] }
  const completionsByTime = new Map<number, (() => void)[]>()
  let inFlightCount = 0
  function startAttempts(now: number) {
    while (inFlightCount < concurrency.getLimit(maxConcurrency) && rate.acquireSlot(now) === 0) {
      const { successCount } = concurrency
      const start = { startedAt: now, timeoutMs: TIMEOUT_MS, successCount, wasAlone: inFlightCount++ === 0 }
      const { latencyMs, isThrottled } = receiver(now)
      const resultClass = latencyMs >= TIMEOUT_MS ? 'retryable' : isThrottled ? 'throttled' : 'success'
      const endsAt = now + Math.min(latencyMs, TIMEOUT_MS)
      const completeAttempt = () => {
        concurrency.recordResult(resultClass, start, endsAt, inFlightCount-- * 2 > concurrency.limit)
        if (resultClass === 'success') rate.recordSuccess(now, endsAt)
        if (resultClass === 'throttled') rate.recordThrottle(now, endsAt, SECOND)
        endTimes[resultClass].push(endsAt)
        startAttempts(endsAt)
      }
      completionsByTime.set(endsAt, [...(completionsByTime.get(endsAt) ?? []), completeAttempt])
    }
  }
  for (let now = 0; now < durationMs; now++) {
    for (const completeAttempt of completionsByTime.get(now) ?? []) completeAttempt()
    startAttempts(now)
  }
  return { ...endTimes, concurrency, rate }
}

function createTokenBucket(ratePerSecond: number, burst: number, latencyMs: number): SimulatedReceiver {
  let [tokenCount, refilledAt] = [burst, 0]
  return (now) => {
    tokenCount = Math.min(tokenCount + ((now - refilledAt) * ratePerSecond) / SECOND, burst)
    refilledAt = now
    const isThrottled = tokenCount < 1
    if (!isThrottled) tokenCount--
    return { latencyMs, isThrottled }
  }
}

function createFixedWindow(ratePerSecond: number, latencyMs: number): SimulatedReceiver {
  const countsBySecond: number[] = []
  return (now) => {
    const second = Math.floor(now / SECOND)
    countsBySecond[second] = (countsBySecond[second] ?? 0) + 1
    return { latencyMs, isThrottled: countsBySecond[second] > ratePerSecond }
  }
}

/** Processes every request in order of arrival, even after its sender has timed out. */
function createWorkerPool(workerCount: number, serviceMs: number): SimulatedReceiver {
  const freeTimes = Array(workerCount).fill(0)
  return (now) => {
    freeTimes.sort((left, right) => left - right)
    freeTimes[0] = Math.max(freeTimes[0], now) + serviceMs
    return { latencyMs: freeTimes[0] - now }
  }
}

describe('the adaptive rate', () => {
  test.for(
    [2, 50].flatMap((latencyMs) => [
      [`a fixed window, in ${latencyMs} ms`, createFixedWindow(80, latencyMs)],
      ...[1, 5, 20, 80].map((burst) => [
        `a burst of ${burst}, in ${latencyMs} ms`,
        createTokenBucket(80, burst, latencyMs),
      ]),
    ]) as [string, SimulatedReceiver][],
  )('delivers 3,000 events at 80% of a limit of 80 a second with %s', ([, receiver]) => {
    const { success, throttled } = simulate(receiver, (3000 / (80 * 0.8)) * SECOND)
    expect(success.length).toBeGreaterThanOrEqual(3000)
    expect(throttled.length / (success.length + throttled.length)).toBeLessThan(0.1)
  })

  test.for([1, 10, 500])('converges on a limit of %i a second', (ratePerSecond) => {
    const { success, throttled } = simulate(createTokenBucket(ratePerSecond, ratePerSecond, 5), 10 * MINUTE)
    expect(success.length).toBeGreaterThan(ratePerSecond * 600 * 0.75)
    expect(throttled.length / success.length).toBeLessThan(0.1)
  })

  test('is removed after the receiver stops limiting', () => {
    const bucket = createTokenBucket(80, 20, 50)
    const { rate } = simulate((now) => (now < 10 * SECOND ? bucket(now) : { latencyMs: 50 }), 4 * MINUTE)
    expect(rate.rate).toBeNull()
  })

  test('backs off without Retry-After, and pauses for an hour at most', () => {
    const limiter = new AdaptiveRateLimiter()
    let now = 0
    for (const expectedSeconds of [1, 2, 4, 8, 16, 30, 30]) {
      limiter.recordThrottle(now, now, 0)
      expect(limiter.pausedUntil - now).toBe(expectedSeconds * SECOND)
      now = limiter.pausedUntil
    }
    limiter.recordThrottle(now, now, Number.POSITIVE_INFINITY)
    expect(limiter.acquireSlot(now)).toBe(HOUR)
  })
})

describe('the adaptive concurrency', () => {
  test.for([undefined, 16])(
    'has no timeout after 25 s at two workers, with max_concurrency %s',
    (maxConcurrency) => {
      const { success, retryable } = simulate(createWorkerPool(2, 2500), 10 * MINUTE, maxConcurrency)
      expect(retryable.filter((endedAt) => endedAt > 25 * SECOND)).toEqual([])
      expect(success.length).toBeGreaterThan(480 * 0.9)
    },
  )

  test.for([
    [1, 300],
    [4, 1000],
    [8, 2000],
    [50, 3000],
  ])('shrinks before any timeout at %i workers that take %i ms', ([workerCount, serviceMs]) => {
    const { success, retryable } = simulate(createWorkerPool(workerCount, serviceMs), 10 * MINUTE)
    expect(retryable).toEqual([])
    expect(success.length).toBeGreaterThan(((workerCount * 10 * MINUTE) / serviceMs) * 0.85)
  })

  test('goes down to 1 at a hung receiver', () => {
    expect(simulate(() => ({ latencyMs: HOUR }), 11 * SECOND).concurrency.limit).toBe(1)
  })

  test('grows at a receiver that is slow but does not queue, also if it was fast before', () => {
    for (const slowFromMs of [0, SECOND]) {
      const { concurrency } = simulate((now) => ({ latencyMs: now < slowFromMs ? 50 : 6000 }), 5 * MINUTE)
      expect(concurrency.limit).toBeGreaterThan(100)
    }
  })

  test('stays high at a fast receiver where one request in 1,000 hangs', () => {
    let requestCount = 0
    const { success } = simulate(() => ({ latencyMs: ++requestCount % 1000 === 0 ? HOUR : 100 }), MINUTE)
    expect(success.length).toBeGreaterThan(100_000)
  })
})

describe('the outage detector', () => {
  test('needs five consecutive failures', () => {
    const detector = new OutageDetector()
    const recordFailures = (count: number) => Array.from({ length: count }, () => detector.recordFailure(0))
    expect(recordFailures(4)).not.toContain(true)
    detector.recordSuccess()
    expect(recordFailures(5)).toEqual([false, false, false, false, true])
  })

  test('ignores the few failures of a burst that return before its successes', () => {
    const detector = new OutageDetector()
    for (let index = 1; index <= 10; index++) expect(detector.recordFailure(200 - index)).toBe(false)
  })
})
