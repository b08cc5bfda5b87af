import type { Command } from 'commander'
import type { EventType } from '../sdk/api/types.ts'
import {
  type ApiFlags,
  addDeleteCommand,
  addListCommand,
  createClient,
  createCommandGroup,
  setApiAction,
} from './api-command.ts'
import { validateJsonText } from './flag-parsers.ts'
import { readFile } from './input.ts'
import { type Columns, type ListFlags, printList, printRecord, truncateText } from './output.ts'

const COLUMNS: Columns<EventType> = {
  NAME: ({ name }) => name,
  SCHEMA: ({ schema }) => (schema === null ? 'no' : 'yes'),
  DESCRIPTION: ({ description }) => truncateText(description, 80),
}

function printEventType(type: EventType, flags: ApiFlags): Promise<void> {
  const { schema_text, example_text, ...fields } = type
  return printRecord(flags.json ? type : { ...fields, example: example_text }, flags)
}

function readJsonFile(filePath: string | undefined): string | undefined {
  return filePath === undefined ? undefined : validateJsonText(readFile(filePath), filePath)
}

export const command: Command = createCommandGroup(
  'event-types',
  'Manage the catalogue of event types.',
  "lacre event-types put deal.won --description 'A deal was won.' --schema-file deal.schema.json",
  'lacre event-types list',
)

setApiAction(addListCommand(command, 'List the catalogue, by name.'), (flags: ApiFlags & ListFlags) =>
  printList((page) => createClient(flags).eventTypes.list(page), COLUMNS, flags),
)

setApiAction(
  command.command('get <name>').description('Show a type.'),
  async (name: string, flags: ApiFlags) =>
    printEventType(await createClient(flags).eventTypes.get(name), flags),
)

setApiAction(
  command
    .command('put <name>')
    .description('Add a type, or replace it entirely.')
    .option('--description <text>', 'a description of the event type')
    .option('--schema-file <file>', "a JSON Schema that each event's data must match")
    .option('--example-file <file>', "an example of an event's data"),
  async (
    name: string,
    flags: ApiFlags & { description?: string; schemaFile?: string; exampleFile?: string },
  ) => {
    const [rawSchema, rawExample] = [flags.schemaFile, flags.exampleFile].map(readJsonFile)
    const type = { description: flags.description, rawSchema, rawExample }
    await printEventType(await createClient(flags).eventTypes.put(name, type), flags)
  },
)

addDeleteCommand(command, 'delete <name>', 'Remove a type from the catalogue.', (client, name) =>
  client.eventTypes.delete(name),
)
