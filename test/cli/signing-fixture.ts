import { spawnSync } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll } from 'vitest'
import { BODY, SECRET } from '../sdk/fixtures.ts'

const directory = mkdtempSync(join(tmpdir(), 'lacre-signing-'))
afterAll(() => rmSync(directory, { recursive: true }))

export function writeTempFile(content) {
  const path = join(directory, randomUUID())
  writeFileSync(path, content)
  return path
}

/** Runs the built command with `input` on standard input and `secret` in LACRE_WEBHOOK_SECRET. */
export function runCli(args, { input = BODY, secret = SECRET } = {}) {
  const env = { ...process.env, LACRE_WEBHOOK_SECRET: secret }
  return spawnSync(process.execPath, ['dist/cli/main.js', ...args], { input, env, encoding: 'utf8' })
}
