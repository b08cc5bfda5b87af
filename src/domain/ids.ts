import { randomInt } from 'node:crypto'

export type IdPrefix = 'evt' | 'dlv' | 'whe' | 'ntf' | 'key' | 'job' | 'aud' | 'node'

export const ID_ALPHABET = '0123456789ABCDEFGHJKMNPQRSTVWXYZ'
const ID_PATTERN = new RegExp(`^([a-z]+)_[${ID_ALPHABET}]{26}$`)
const TIME_DIGITS = 10
const MAX_TIME_MS = 2 ** 48 - 1
const COUNTER_DIGITS = 8

function encodeBase32(value: number, digitCount: number): string {
  let text = ''
  for (let quotient = value; text.length < digitCount; quotient = Math.floor(quotient / 32))
    text = ID_ALPHABET[quotient % 32] + text
  return text
}

const DIGIT_PAIRS = Array.from({ length: 1024 }, (_, value) => encodeBase32(value, 2))

/** Generates prefixed ULIDs that increase monotonically, even if the clock moves backward. */
export class IdGenerator {
  #timeMs = -1
  #counter = 0
  #randomDigits = ''
  /** All digits but the last two. Cached, since they are the same for up to 1024 consecutive ids. */
  #leadingDigits = ''

  generateId(prefix: IdPrefix, now: number): string {
    if (now >= this.#timeMs + 1) this.#startMillisecond(Math.floor(now))
    else if (++this.#counter % 1024 === 0) this.#updateLeadingDigits()
    return `${prefix}_${this.#leadingDigits}${DIGIT_PAIRS[this.#counter % 1024]}`
  }

  /** Lets the next id use the clock's time, even if that is earlier than the time of the last id. */
  resetTime(): void {
    this.#timeMs = -1
  }

  #startMillisecond(now: number): void {
    this.#timeMs = now
    this.#randomDigits = encodeBase32(randomInt(2 ** 40), 8)
    // Starting in the lower half of the range allows 2^39 ids without overflow.
    this.#counter = randomInt(2 ** 39)
    this.#updateLeadingDigits()
  }

  #updateLeadingDigits(): void {
    const counterDigits = encodeBase32(Math.floor(this.#counter / 1024), COUNTER_DIGITS - 2)
    this.#leadingDigits = encodeBase32(this.#timeMs, TIME_DIGITS) + this.#randomDigits + counterDigits
  }
}

export function isId(text: string, prefix: IdPrefix): boolean {
  return ID_PATTERN.exec(text)?.[1] === prefix
}

export function getIdTime(id: string): number {
  const start = id.indexOf('_') + 1
  let timeMs = 0
  for (const digit of id.slice(start, start + TIME_DIGITS)) timeMs = timeMs * 32 + ID_ALPHABET.indexOf(digit)
  return timeMs
}

/** A string that sorts after every id generated before `timeMs`, and before every other id. */
export function getIdBoundary(prefix: IdPrefix, timeMs: number): string {
  return `${prefix}_${encodeBase32(Math.min(Math.max(Math.floor(timeMs), 0), MAX_TIME_MS), TIME_DIGITS)}`
}
