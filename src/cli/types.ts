import { writeFileSync } from 'node:fs'
import { Command } from 'commander'
import { type ApiFlags, createClient, formatExamples, setApiAction } from './api-command.ts'
import { formatJson, printLine } from './output.ts'

async function runTypes(flags: ApiFlags & { out?: string }): Promise<void> {
  const catalogue = createClient(flags).eventTypes.list({ limit: 200 })
  const { generateTypeMap } = await import('./types/type-map.ts')
  const code = await generateTypeMap(catalogue)
  if (flags.out === undefined) return printLine(flags.json ? formatJson({ code }) : code)
  writeFileSync(flags.out, `${code}\n`)
}

export const command: Command = setApiAction(
  new Command('types')
    .description("Write the SDK's type map from the catalogue.")
    .option('-o, --out <file>', 'write to this file (default: standard output)')
    .addHelpText('after', formatExamples('lacre types --out src/events.ts    # then: new Lacre<Events>()')),
  runTypes,
)
