import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { availableParallelism, cpus, totalmem } from 'node:os'
import type { Options } from '../options.ts'
import type { Table } from './table.ts'

export type Results = Record<string, { machine: string; options: Options; tables: Table[] }>

export function describeMachine(): string {
  const memoryGib = Math.round(totalmem() / 2 ** 30)
  return `${availableParallelism()} cores of ${cpus()[0]?.model}, ${memoryGib} GiB, Node ${process.version}`
}

export function readResults(filePath: string): Results {
  return JSON.parse(readFileSync(filePath, 'utf8'))
}

export function saveResult(filePath: string, name: string, options: Options, tables: Table[]): void {
  const results = existsSync(filePath) ? readResults(filePath) : {}
  results[name] = { machine: describeMachine(), options, tables }
  writeFileSync(filePath, `${JSON.stringify(results, null, 2)}\n`)
}
