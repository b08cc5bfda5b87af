import { randomInt } from 'node:crypto'
import { runShellCommand } from './run.mjs'

// Runs each property test of the parsers for PROPERTY_SECONDS, with a random seed that a failure prints.
process.env.PROPERTY_SECONDS ??= '17'
process.env.PROPERTY_SEED ??= String(randomInt(2 ** 31))

runShellCommand('vitest run test/domain/parsers.test.ts --testTimeout 0')
