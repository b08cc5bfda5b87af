import { existsSync, rmSync, writeFileSync } from 'node:fs'
import { generateIdempotencyKey } from '../../sdk/api/request-bodies.ts'
import { readLines } from '../input.ts'
import { printMessage } from '../output.ts'

export const RUN_NAME_PATTERN = /^[\w.:-]{1,100}$/

/** One publication of an input, across any number of resumptions. `name` prefixes its idempotency keys. */
interface Run {
  name: string
  /** Tells the user how to resume after an interruption. */
  resumeInstruction: string
  complete(): void
}

function createNamedRun(name: string): Run {
  return { name, resumeInstruction: `send the same input with --run ${name}`, complete() {} }
}

function createAndPrintRun(name: string): Run {
  const run = createNamedRun(name)
  printMessage(`If this is interrupted, ${run.resumeInstruction}`)
  return run
}

/**
 * For a file, stores the run name in `<file>.lacre-run` until the run completes, so that the same command
 * resumes it.
 */
export function startRun(filePath: string | undefined, requestedName: string | undefined): Run {
  let name = requestedName ?? generateIdempotencyKey()
  if (filePath === undefined) return requestedName ? createNamedRun(name) : createAndPrintRun(name)
  const markerPath = `${filePath}.lacre-run`
  const [storedName] = existsSync(markerPath) ? readLines(markerPath) : []
  const complete = (): void => rmSync(markerPath, { force: true })
  if (requestedName) return storedName ? { ...createNamedRun(name), complete } : createNamedRun(name)
  if (storedName) {
    if (!RUN_NAME_PATTERN.test(storedName))
      throw new TypeError(`${markerPath} does not contain a valid run name.`)
    name = storedName
    printMessage(
      `Resuming the run in ${markerPath}. Events that were already sent are counted, but not published again.`,
    )
  } else {
    try {
      writeFileSync(markerPath, `${name}\n`, { flush: true })
    } catch {
      return createAndPrintRun(name)
    }
  }
  return { name, resumeInstruction: 'run the same command again', complete }
}
