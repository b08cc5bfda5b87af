import { spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { ensureSystemProgram } from '../../scripts/system-program.mjs'
import { SETTING_NAMES, toEnvironmentVariable } from '../../src/settings/table.ts'
import { startServerProcess } from '../support/command.ts'
import { createEmptyStorage } from '../support/engines.ts'

const readDeployFile = (name: string) => readFileSync(`deploy/${name}`, 'utf8')

test('systemd-analyze verifies the unit', () => {
  const args = ['verify', '--man=no', resolve('deploy/lacre.service')]
  const { status, stderr } = spawnSync(ensureSystemProgram('systemd-analyze'), args, {
    encoding: 'utf8',
  })
  // An unknown setting is only a warning, and stderr may also have warnings about the host's own units.
  expect(stderr).not.toContain('lacre')
  expect(status).toBe(0)
})

test('every variable in the deployment files is a setting', () => {
  const compose = JSON.stringify(parse(readDeployFile('compose.yaml')))
  const usedVariables = [readDeployFile('lacre.service'), readDeployFile('Dockerfile'), compose]
    .join()
    .match(/LACRE_\w+/g)
  expect(SETTING_NAMES.map(toEnvironmentVariable)).toEqual(expect.arrayContaining(usedVariables))
})

test("the image's health check passes only while the server is running", async () => {
  const [, ...args] = JSON.parse(/HEALTHCHECK[^[]*(\[.*\])/.exec(readDeployFile('Dockerfile'))[1])
  const lacre = await startServerProcess(await createEmptyStorage('SQLite'))
  const env = { LACRE_PORT: new URL(lacre.url).port }
  expect(spawnSync(process.execPath, args, { env }).status).toBe(0)
  await lacre.kill()
  expect(spawnSync(process.execPath, args, { env }).status).toBe(1)
})
