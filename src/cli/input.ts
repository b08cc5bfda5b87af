// Reads flag values and files. A command reports a usage error by throwing a TypeError.
import { readFileSync } from 'node:fs'
import { getErrorMessage } from '../lib/errors.ts'

export const HEADER_LINE_PATTERN = /^([\w-]+)\s*:(.*)$/s

export function appendValue(value: string, previousValues: string[] = []): string[] {
  return [...previousValues, value]
}

export function splitList(list: string): string[] {
  return list
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean)
}

export function splitLowerCaseList(list: string): string[] {
  return splitList(list.toLowerCase())
}

export function readFile(filePath: string): Buffer {
  try {
    return readFileSync(filePath)
  } catch (error) {
    throw new TypeError(`Cannot read ${filePath}: ${getErrorMessage(error)}`)
  }
}

/** Returns the trimmed, non-blank lines of a text file. */
export function readLines(filePath: string): string[] {
  const bytes = readFile(filePath)
  if (bytes.includes(0)) throw new TypeError(`${filePath} is not UTF-8 text. Save it as UTF-8.`)
  return new TextDecoder()
    .decode(bytes)
    .split(/[\r\n]/)
    .map((line) => line.trim())
    .filter(Boolean)
}
