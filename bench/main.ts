import { writeFileSync } from 'node:fs'
import { Argument, Command } from 'commander'
import { runCleanups } from './harness/cleanup.ts'
import { applyDefaults, declareOptions, type Flags, type Options } from './options.ts'
import { drawChart } from './report/chart.ts'
import { describeMachine, readResults, saveResult } from './report/results.ts'
import { type Table, toMarkdown } from './report/table.ts'

const BENCHMARK_NAMES = [
  'throughput',
  'postgres',
  'latency',
  'ceiling',
  'isolation',
  'backlog',
  'slow',
  'sizes',
  'features',
  'recovery',
  'outbox',
  'sdk',
  'verify',
  'send',
  'reads',
  'calls',
  'receiving',
  'dedup',
  'publishing',
  'portal',
  'scale',
]

const TABLE_GROUPS: Record<string, string[]> = { all: BENCHMARK_NAMES, cli: ['verify', 'send'] }

async function runTable(name: string, options: Options, filePath: string | undefined): Promise<void> {
  const startedAt = performance.now()
  try {
    const module: { runBenchmark(options: Options): Promise<Table[]> } = await import(`./tables/${name}.ts`)
    const tables = await module.runBenchmark(options)
    for (const table of tables) console.log(toMarkdown(table))
    if (filePath) saveResult(filePath, name, options, tables)
  } catch (error) {
    console.error(`${name} failed:`, error)
    process.exitCode = 1
  } finally {
    await runCleanups()
    console.error(`${name} took ${Math.round((performance.now() - startedAt) / 1000)} s\n`)
  }
}

for (const signal of ['SIGINT', 'SIGTERM', 'uncaughtException']) {
  process.once(signal, (cause) => {
    console.error(cause)
    void runCleanups().finally(() => process.exit(1))
  })
}

const program = declareOptions(new Command('npm run bench --'))
  .addArgument(
    new Argument(
      '[tables...]',
      '`all` is every table but builds, peers and soak, and `cli` is verify and send',
    )
      .choices([...BENCHMARK_NAMES, 'builds', 'peers', 'soak', ...Object.keys(TABLE_GROUPS)])
      .default(['throughput']),
  )
  .option('--save <file>', 'add the tables to this JSON file')
  .action(async (names: string[], { save, ...flags }: Flags & { save?: string }) => {
    console.log(`${describeMachine()}\n`)
    for (const name of names.flatMap((name) => TABLE_GROUPS[name] ?? name)) {
      await runTable(name, applyDefaults(flags), save)
    }
  })

program
  .command('chart <results.json> <chart.svg>')
  .description('draw the saved throughput, postgres and peers tables')
  .action((resultsFile: string, chartFile: string) =>
    writeFileSync(chartFile, drawChart(readResults(resultsFile))),
  )

program
  .command('print <results.json>')
  .description('print saved tables as Markdown')
  .action((resultsFile: string) => {
    for (const { tables } of Object.values(readResults(resultsFile)))
      console.log(tables.map(toMarkdown).join('\n'))
  })

await program.parseAsync()
