import { getCauseMessage } from '../../lib/errors.ts'
import { createUnavailableProblem } from '../bind-queries.ts'
import type { ThreadOptions } from './protocol.ts'
import { SqliteThread } from './thread.ts'

/** A `SqliteThread` that is started on first use, and again on the next use after it has exited. */
export class RestartingThread {
  readonly #options: ThreadOptions
  #thread: Promise<SqliteThread> | undefined

  constructor(options: ThreadOptions) {
    this.#options = options
  }

  /** Resolves to a thread whose database is open. */
  getThread(): Promise<SqliteThread> {
    this.#thread ??= this.#startThread().catch((error) => {
      this.#thread = undefined
      throw error
    })
    return this.#thread
  }

  async runQuery(name: string, args: unknown[]): Promise<unknown> {
    const thread = await this.getThread().catch((error) =>
      Promise.reject(createUnavailableProblem(getCauseMessage(error))),
    )
    return thread.runQuery(name, args)
  }

  async close(): Promise<void> {
    await (await this.#thread?.catch(() => undefined))?.close()
  }

  async #startThread(): Promise<SqliteThread> {
    const thread = new SqliteThread(this.#options)
    await thread.opened.catch((error) => thread.close().then(() => Promise.reject(error)))
    // Not before the exit, which releases the server lock that the next thread acquires.
    void thread.exited.then(() => {
      this.#thread = undefined
    })
    return thread
  }
}
