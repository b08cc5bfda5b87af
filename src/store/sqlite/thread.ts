import { createRequire } from 'node:module'
import { Worker } from 'node:worker_threads'
import { type BirpcReturn, createBirpc } from 'birpc'
import { createUnavailableProblem } from '../bind-queries.ts'
import { deserializeError } from './errors.ts'
import type { OpenResult, ThreadOptions, WorkerFunctions } from './protocol.ts'

const WORKER_FILE = createRequire(import.meta.url).resolve('#sqlite-worker')

/** One SQLite connection in a worker thread, so that disk I/O never blocks the event loop. */
export class SqliteThread {
  readonly opened: Promise<OpenResult>
  readonly exited: Promise<void>
  readonly #worker: Worker
  readonly #rpc: BirpcReturn<WorkerFunctions>

  constructor(options: ThreadOptions) {
    const worker = new Worker(WORKER_FILE, {
      workerData: options,
      // The host's flags, such as --input-type, may be invalid for a worker.
      execArgv: [],
      resourceLimits: { maxYoungGenerationSizeMb: 8 },
    })
    this.#worker = worker
    this.#rpc = createBirpc<WorkerFunctions>(
      {},
      {
        post: (message) => worker.postMessage(message),
        on: (listener) => void worker.on('message', listener),
        deserialize: (message) => (message.e ? { ...message, e: deserializeError(message.e) } : message),
        // A statement cannot be cancelled, so a timeout would report failure for a write that then succeeds.
        timeout: -1,
      },
    )
    let exitCause = 'it was terminated'
    worker.on('error', (error) => {
      exitCause = error.message
    })
    this.exited = new Promise((resolve) => {
      worker.once('exit', () => {
        this.#rpc.$close(createUnavailableProblem(`The SQLite thread exited: ${exitCause}`))
        resolve()
      })
    })
    this.opened = this.#rpc.openDatabase()
  }

  runQuery(name: string, args: unknown[]): Promise<unknown> {
    return this.#rpc.runQuery(name, args)
  }

  async close(): Promise<void> {
    // Rejects if the thread has exited, which has closed the database too.
    await this.#rpc.closeDatabase().catch(() => {})
    await this.#worker.terminate()
  }
}
