// Compile-time checks that primary.ts and reader.ts export exactly the queries that the interfaces declare.

import type { Engine } from '../engine.ts'
import type { PrimaryQueries, ReaderQueries } from '../store.ts'
import type * as primaryQueries from './primary.ts'
import type * as readerQueries from './reader.ts'

/** A query function takes the engine, followed by the parameters of the method that it implements. */
type QueryFunctions<Methods> = {
  [Name in keyof Methods]: Methods[Name] extends (...args: infer Args) => infer Result
    ? (engine: Engine, ...args: Args) => Result
    : never
}

type NoUndeclaredExports<Module, Methods> = Record<Exclude<keyof Module, keyof Methods>, never>

type AssertImplements<
  Module extends QueryFunctions<Methods> & NoUndeclaredExports<Module, Methods>,
  Methods,
> = Module

export type CheckedPrimaryQueries = AssertImplements<typeof primaryQueries, PrimaryQueries>
export type CheckedReaderQueries = AssertImplements<typeof readerQueries, ReaderQueries>
