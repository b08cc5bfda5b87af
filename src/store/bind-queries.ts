import { Problem } from '../domain/problem.ts'
import { getErrorMessage } from '../lib/errors.ts'
import type { Engine } from './engine.ts'

/** The functions of a query module, without their `engine` parameter. */
export type Bound<Queries> = {
  [Name in keyof Queries]: Queries[Name] extends (engine: Engine, ...args: infer Args) => infer Result
    ? (...args: Args) => Result
    : never
}

/** Runs a query by name. Arguments and results are plain data, since SQLite runs queries in another thread. */
export type RunQuery = (name: string, args: unknown[]) => Promise<unknown>

export function createQueryRunner(engine: Engine, queries: object): RunQuery {
  const queriesByName = queries as Record<string, (engine: Engine, ...args: unknown[]) => Promise<unknown>>
  return async (name, args) => queriesByName[name]?.(engine, ...args)
}

export function bindQueries<Queries extends object>(names: string[], runQuery: RunQuery): Bound<Queries> {
  return Object.fromEntries(
    names.map((name) => [name, (...args: unknown[]) => runQuery(name, args)]),
  ) as Bound<Queries>
}

/** For a connection failure, a timeout or an exhausted resource. Any other error of a query is rethrown as it is. */
export function createUnavailableProblem(cause: unknown): Problem {
  // Only the message is kept: a driver's error may have row values in its other fields.
  return new Problem('database_unavailable', {}, { cause: new Error(getErrorMessage(cause)) })
}
