import { createReadStream, fstatSync, openSync } from 'node:fs'
import { addAbortSignal, type Readable } from 'node:stream'
import { DEFAULT_TENANT } from '../../domain/event.ts'
import { MIB } from '../../lib/bytes.ts'
import { getErrorMessage } from '../../lib/errors.ts'
import { Transport } from '../../sdk/api/transport.ts'
import { type ApiFlags, createInterruptSignal, EXIT_CODES, resolveClientOptions } from '../api-command.ts'
import { formatJson, printLine, printMessage } from '../output.ts'
import { startProgress } from '../progress.ts'
import { createEventParser } from './events.ts'
import { InvalidLineError, splitLines } from './lines.ts'
import { Publisher } from './publisher.ts'
import { startRun } from './run.ts'

export interface StreamFlags extends ApiFlags {
  tenant?: string
  run?: string
}

/** `sizeBytes` is set only for a regular file, the only input that can have a `.lacre-run` file. */
function openInput(filePath: string): { input: Readable; sizeBytes?: number } {
  if (filePath === '-') return { input: process.stdin }
  try {
    const fd = openSync(filePath, 'r')
    const stats = fstatSync(fd)
    if (stats.isDirectory()) throw new Error('it is a directory')
    const input = createReadStream(filePath, { fd, highWaterMark: MIB })
    return stats.isFile() && !filePath.startsWith('/dev/') ? { input, sizeBytes: stats.size } : { input }
  } catch (error) {
    throw new TypeError(`Cannot read ${filePath}: ${getErrorMessage(error)}`)
  }
}

/** Publishes JSON Lines, and stops at the first invalid line. */
export async function sendStream(filePath: string, flags: StreamFlags): Promise<void> {
  const transport = new Transport(resolveClientOptions(flags))
  const { input, sizeBytes } = openInput(filePath)
  const caller = await transport.callOperation('getCaller', {})
  const interruptSignal = createInterruptSignal()
  const run = startRun(sizeBytes === undefined ? undefined : filePath, flags.run)
  const parseEvent = createEventParser(
    run.name,
    flags.tenant ?? caller.tenant ?? DEFAULT_TENANT,
    caller.tenant,
  )
  const progress = startProgress(sizeBytes)
  const failures: unknown[] = []
  const publisher: Publisher = new Publisher(transport, interruptSignal, {
    onBatchSent: () => progress.update(publisher.sentTotals.bytes, `${publisher.sentTotals.events} events`),
    onError(error) {
      failures.push(error)
      input.destroy()
    },
  })

  try {
    for await (const lines of splitLines(addAbortSignal(interruptSignal, input))) {
      if (failures.length > 0) break
      for (const line of lines) {
        const event = parseEvent(line)
        if (event) publisher.addEvent(event)
      }
      await publisher.waitForCapacity()
    }
  } catch (error) {
    failures.push(error)
  }
  await publisher.flushQueues()
  progress.stop()

  const { events, deliveries } = publisher.sentTotals
  const isComplete = failures.length === 0
  const [lineError] = failures
    .filter((error) => error instanceof InvalidLineError)
    .sort((left, right) => left.lineNumber - right.lineNumber)
  await printLine(
    flags.json
      ? formatJson({
          events,
          deliveries,
          complete: isComplete,
          bad_line: lineError?.lineNumber ?? null,
          run: run.name,
        })
      : `Events accepted: ${events}. Deliveries: ${deliveries}.`,
  )
  // The run completes only after the result is printed, so that a process killed earlier resumes instead of
  // republishing.
  if (isComplete) return run.complete()
  const instructionPrefix = lineError ? 'Fix or remove the line, then' : 'To send the rest,'
  printMessage(
    `Stopped before the end. ${instructionPrefix} ${run.resumeInstruction}. Nothing is sent twice.`,
  )
  if (!interruptSignal.aborted) throw lineError ?? failures[0]
  process.exitCode = EXIT_CODES.interrupted
}
