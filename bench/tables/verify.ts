import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { createTemporaryDirectory } from '../harness/cleanup.ts'
import { importBuiltModule } from '../harness/import-built-module.ts'
import { createDeliveryBody, KB } from '../harness/payload.ts'
import { interleaveTrials, type Trial } from '../harness/rounds.ts'
import { LACRE_CLI_PATH, spawnSubprocess } from '../harness/subprocess.ts'
import { timeCalls } from '../harness/timing.ts'
import type { Options } from '../options.ts'
import { shortenRounds } from '../options.ts'
import type { Table } from '../report/table.ts'
import { API_KEY } from '../senders/api.ts'

export async function runBenchmark(options: Options): Promise<Table[]> {
  const { signRequest } = await importBuiltModule<typeof import('../../src/sdk/index.ts')>('sdk/index.js')
  const secret = API_KEY
  const body = createDeliveryBody(KB)
  const filePath = join(createTemporaryDirectory(), 'body.json')
  writeFileSync(filePath, body)
  const signature = (await signRequest(body, secret))['Lacre-Signature'] as string
  const emptyModule = join(createTemporaryDirectory(), 'empty.mjs')
  writeFileSync(emptyModule, '')
  const createStartupTrial =
    (...args: string[]): Trial<{ microseconds: number }> =>
    ({ seconds }) =>
      timeCalls(() => spawnSubprocess(process.execPath, args).waitForOutput(), seconds)
  const trials = {
    'Node, an empty module': createStartupTrial(emptyModule),
    'lacre verify': createStartupTrial(
      LACRE_CLI_PATH,
      'verify',
      filePath,
      '--signature',
      signature,
      '--secret',
      secret,
    ),
  }
  const timings = await interleaveTrials(trials, shortenRounds(options, 4))
  const [baseline] = [...timings.values()] as [{ microseconds: number }]
  const rows = [...timings].map(([Command, { microseconds }]) => ({
    Command,
    ms: microseconds / 1000,
    '×': microseconds / baseline.microseconds,
  }))
  return [{ title: 'From start to exit', rows }]
}
