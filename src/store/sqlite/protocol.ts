import type { Problem } from '../../domain/problem.ts'
import type { MigrationOptions, SchemaVersions } from '../schema/migrate.ts'

export interface ThreadOptions extends MigrationOptions {
  databasePath: string
  access: 'read' | 'write'
  /** Holds the server lock, and fails to open if another process holds it. */
  holdsServerLock: boolean
}

export interface OpenResult {
  /** Null for a reader, which does not migrate. */
  schema: SchemaVersions | null
  /** With these names, the main thread does not need to load the code of the queries. */
  queryNames: Record<'primary' | 'reader', string[]>
}

/** The functions of the worker. It runs one at a time, in the order of the calls. */
export interface WorkerFunctions {
  openDatabase(): Promise<OpenResult>
  runQuery(name: string, args: unknown[]): Promise<unknown>
  closeDatabase(): Promise<void>
}

/** The rejection value of a `WorkerFunctions` method. Structured cloning would lose the class and the `code` of an error. */
export interface SerializedError {
  name: string
  message: string
  stack: string | undefined
  code: string
  problem: Pick<Problem, 'reason' | 'params'> | null
}
