import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

const cleanups: (() => unknown)[] = []

/** Registers `cleanup` to run when the table succeeds or fails. Cleanups run in reverse order. */
export function registerCleanup(cleanup: () => unknown): void {
  cleanups.push(cleanup)
}

export async function runCleanups(): Promise<void> {
  for (let cleanup = cleanups.pop(); cleanup; cleanup = cleanups.pop()) {
    try {
      await cleanup()
    } catch (error) {
      console.error('Could not clean up:', error)
    }
  }
}

export function createTemporaryDirectory(): string {
  const directory = mkdtempSync(join(tmpdir(), 'lacre-bench-'))
  registerCleanup(() => rmSync(directory, { recursive: true, force: true }))
  return directory
}
