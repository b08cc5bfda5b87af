import { Command, Option } from 'commander'
import { createPatternParser } from '../settings/parsers.ts'
import { createClient, formatExamples, setApiAction } from './api-command.ts'
import { createFlagParser, validateJsonText } from './flag-parsers.ts'
import { readFile } from './input.ts'
import { printRecord } from './output.ts'
import { RUN_NAME_PATTERN } from './send/run.ts'
import { type StreamFlags, sendStream } from './send/stream.ts'

interface Flags extends StreamFlags {
  type?: string
  data?: string
  dataFile?: string
  timestamp?: string
  idempotencyKey?: string
}

async function runSend(filePath: string | undefined, flags: Flags): Promise<void> {
  const { type, data, dataFile, tenant, timestamp, idempotencyKey: idempotency_key } = flags
  if ((type ?? data ?? dataFile ?? timestamp ?? idempotency_key) === undefined) {
    if (filePath === undefined && process.stdin.isTTY)
      throw new TypeError('Specify a JSON Lines file, pipe one to standard input, or pass --type and --data.')
    return sendStream(filePath ?? '-', flags)
  }
  if ((filePath ?? flags.run) !== undefined)
    throw new TypeError('Send a file or one event, not both. Each line of a file has its own fields.')
  const source = dataFile === undefined ? data : readFile(dataFile)
  if (type === undefined || source === undefined)
    throw new TypeError('One event needs --type, and --data or --data-file.')
  const event = {
    type,
    tenant,
    timestamp,
    idempotency_key,
    rawData: validateJsonText(source, dataFile ?? '--data'),
  }
  await printRecord(await createClient(flags).events.publish(event), flags)
}

export const command: Command = setApiAction(
  new Command('send')
    .description('Publish one event, or a JSON Lines file of any size.')
    .argument(
      '[file]',
      'one event per line, in the format of POST /v1/events; standard input if absent or "-"',
    )
    .option('--tenant <id>', 'the tenant of events that have no tenant field')
    .option(
      '--run <name>',
      'the run name; rerunning with the same name and input publishes no duplicates',
      createFlagParser(createPatternParser(RUN_NAME_PATTERN, 'up to 100 letters, digits and _ . : -')),
    )
    .option('--type <type>', 'the type of a single event')
    .addOption(new Option('--data <json>', 'the event data, sent byte for byte').conflicts('dataFile'))
    .option('--data-file <file>', 'a file with the event data')
    .option('--timestamp <time>', 'the time of the event, in RFC 3339')
    .option('--idempotency-key <key>', 'publishing again with this key creates no new event')
    .addHelpText(
      'after',
      formatExamples(
        `lacre send --tenant acme --type deal.won --data '{"amount":1200}'`,
        'lacre send events.jsonl    # after an interruption, the same command resumes',
        'zcat events.jsonl.gz | lacre send --run import-1',
      ),
    ),
  runSend,
)
