import { getBuiltProgramPath, spawnSubprocess } from '../harness/subprocess.ts'
import type { Options } from '../options.ts'
import { shortenRounds } from '../options.ts'
import type { Table } from '../report/table.ts'

export async function runBenchmark(options: Options): Promise<Table[]> {
  const args = [getBuiltProgramPath('verify'), JSON.stringify(shortenRounds(options, 8))]
  const output = await spawnSubprocess(process.execPath, args).waitForOutput()
  return [{ title: 'Verify and parse', rows: JSON.parse(output.trim().split('\n').at(-1) as string) }]
}
