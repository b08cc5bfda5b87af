import { destination, pino, stdTimeFunctions } from 'pino'
import type { Logger } from '../lib/logger.ts'

const STANDARD_ERROR = 2

/** Writes JSON lines to standard error, or formatted text if that is a terminal. */
export async function createLogger(level: string): Promise<Logger> {
  const options = {
    level,
    base: null,
    timestamp: stdTimeFunctions.isoTime,
    formatters: { level: (label: string) => ({ level: label }) },
  }
  const stream = process.stderr.isTTY
    ? (await import('pino-pretty')).default({ destination: STANDARD_ERROR, sync: true, singleLine: true })
    : destination({ dest: STANDARD_ERROR, sync: true, maxLength: 1024 * 1024 })
  // A failed write, as on a full disk, must not crash the process.
  stream.on('error', () => {})
  return pino<never>(options, stream)
}
