import postgres001 from './postgres/001-initial.ts'
import postgres002 from './postgres/002-standard-names.ts'
import postgres003 from './postgres/003-flow-control.ts'
import sqlite001 from './sqlite/001-initial.ts'
import sqlite002 from './sqlite/002-standard-names.ts'
import sqlite003 from './sqlite/003-flow-control.ts'

/** Literal SQL, which imports nothing, so that no change to the source can alter it. */
export type Migration = Record<'sqlite' | 'postgres', string>

/** Forward only. The version of a migration is its index plus one. A released migration never changes. */
export const MIGRATIONS: readonly Migration[] = [
  { sqlite: sqlite001, postgres: postgres001 },
  { sqlite: sqlite002, postgres: postgres002 },
  { sqlite: sqlite003, postgres: postgres003 },
]

export const SCHEMA_VERSION = MIGRATIONS.length
