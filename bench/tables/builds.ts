/** Compares this build of Lacre with other built checkouts. */
import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { runCleanups } from '../harness/cleanup.ts'
import { BATCH_SIZES } from '../harness/compare.ts'
import { createSaturationTrial, type RoundResult } from '../harness/measure.ts'
import { startReceiver } from '../harness/receiver.ts'
import {
  aggregateRounds,
  getMedian,
  rotateItems,
  runInterleavedRounds,
  type Trial,
} from '../harness/rounds.ts'
import { LACRE_CLI_PATH } from '../harness/subprocess.ts'
import { Workload } from '../harness/workload.ts'
import { type Options, parseNamedValues } from '../options.ts'
import { toCostColumns } from '../report/columns.ts'
import type { Row, Table } from '../report/table.ts'
import { ENGINES, type Engine, startLacre } from '../senders/lacre.ts'

/** Has a space, so that it cannot equal a name from `--build`. */
const THIS_BUILD = 'This build'

interface Build {
  name: string
  cliPath: string
}

interface Scenario {
  engine: Engine
  batchSize: number
}

/** The rounds of one set of server processes, by build name. */
type Repetition = Map<string, RoundResult[]>

function listBuilds(options: Options): Build[] {
  if (options.build.length === 0) {
    throw new Error('The builds table needs another built checkout, as in --build released=../released.')
  }
  const otherBuilds = [...parseNamedValues('--build', options.build)].map(([name, directory]) => {
    const cliPath = resolve(directory, 'dist/cli/main.js')
    if (!existsSync(cliPath)) throw new Error(`${cliPath} does not exist. Run npm install in ${directory}.`)
    return { name, cliPath }
  })
  return [{ name: THIS_BUILD, cliPath: LACRE_CLI_PATH }, ...otherBuilds]
}

/** Starts a server on an empty database for each build, runs the rounds, and stops the servers. */
async function runRepetition(
  builds: Build[],
  { engine, batchSize }: Scenario,
  options: Options,
): Promise<Repetition> {
  const workloadOptions = { tenantCount: options.tenants, origins: [await startReceiver()], batchSize }
  const trials: Record<string, Trial<RoundResult>> = {}
  for (const { name, cliPath } of builds) {
    const lacre = await startLacre({ engine, cliPath })
    trials[name] = createSaturationTrial(await Workload.create(lacre, workloadOptions))
  }
  const repetition = await runInterleavedRounds(trials, options)
  await runCleanups()
  return repetition
}

/** Returns the rate of `buildName` in each round, as a percentage of THIS_BUILD's rate in the same round. */
function getRatePercentages(repetition: Repetition, buildName: string): number[] {
  const baselineRounds = repetition.get(THIS_BUILD) as RoundResult[]
  const rounds = repetition.get(buildName) as RoundResult[]
  return rounds.map(({ rate }, index) => (100 * rate) / (baselineRounds[index] as RoundResult).rate)
}

function toBuildRow(buildName: string, repetitions: Repetition[]): Row {
  const rounds = repetitions.flatMap((repetition) => repetition.get(buildName) ?? [])
  const percentages = repetitions.map((repetition) => getRatePercentages(repetition, buildName))
  const repetitionMedians = percentages.map(getMedian)
  return {
    Build: buildName,
    ...toCostColumns(aggregateRounds(rounds)),
    '% of first': getMedian(percentages.flat()),
    'Min %': Math.min(...repetitionMedians),
    'Max %': Math.max(...repetitionMedians),
  }
}

export async function runBenchmark(options: Options): Promise<Table[]> {
  const builds = listBuilds(options)
  const note =
    `"% of first" is the median of the per-round ratios. "Min %" and "Max %" are the range of that ` +
    `median over ${options.repetitions} repetitions, each with new servers.`
  const tables: Table[] = []
  for (const engine of ENGINES) {
    for (const [batchName, batchSize] of Object.entries(BATCH_SIZES)) {
      // Two processes of one build differ by up to 5%, which more rounds on the same processes cannot average out.
      const repetitions: Repetition[] = []
      for (let index = 0; index < options.repetitions; index++) {
        repetitions.push(await runRepetition(rotateItems(builds, index), { engine, batchSize }, options))
      }
      const rows = builds.map(({ name }) => toBuildRow(name, repetitions))
      tables.push({ title: `Builds on ${engine}, ${batchName}`, note, rows })
    }
  }
  return tables
}
