import { type Command, InvalidArgumentError } from 'commander'

const NUMERIC_OPTIONS = {
  rounds: { full: 3, quick: 1, help: 'rounds that each median is taken over' },
  repetitions: { full: 5, quick: 2, help: 'times that the servers are restarted, for builds' },
  seconds: { full: 2, quick: 0.4, help: 'duration of a round' },
  warmUp: { full: 2, quick: 0.2, help: 'seconds of load before the first round' },
  clients: { full: 64, quick: 8, help: 'concurrent publishers' },
  tenants: { full: 48, quick: 4, help: 'tenants that the load is spread over' },
  window: { full: 10_000, quick: 500, help: 'in-flight deliveries at which publishers pause' },
  waiting: { full: 100_000, quick: 1000, help: 'deliveries waiting for hung or failing endpoints' },
  pending: { full: 1_000_000, quick: 2000, help: 'deliveries in a backlog, or to recover' },
  drainSeconds: { full: 10, quick: 3, help: 'maximum time for which the draining of a backlog is measured' },
  history: { full: 10_000_000, quick: 20_000, help: 'deliveries in the history, for scale' },
  readHistory: { full: 1_000_000, quick: 20_000, help: 'deliveries in the larger history, for reads' },
  endpoints: { full: 10_000, quick: 100, help: 'endpoints for scale; slow uses a tenth' },
  lines: { full: 100_000, quick: 2000, help: 'events in the file that `lacre send` reads' },
  ids: { full: 100_000, quick: 2000, help: 'ids in the larger store, for dedup' },
  soakMinutes: { full: 20, quick: 0.2, help: 'duration of the soak' },
}

type NumericOptionName = keyof typeof NUMERIC_OPTIONS
export type Options = Record<NumericOptionName, number> & {
  build: string[]
  peer: string[]
  pids: string[]
  only: string
  ungrouped: boolean
}
export type Flags = Partial<Options> & { quick?: boolean }

function parsePositiveNumber(text: string): number {
  if (!(Number(text) > 0)) throw new InvalidArgumentError('Expected a number above zero.')
  return Number(text)
}

function appendValue(value: string, previousValues: string[] = []): string[] {
  return [...previousValues, value]
}

export function declareOptions(command: Command): Command {
  for (const [name, { full, help }] of Object.entries(NUMERIC_OPTIONS)) {
    const flag = name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)
    command.option(`--${flag} <number>`, `${help} (default: ${full})`, parsePositiveNumber)
  }
  return command
    .option('--quick', 'tiny sizes, to check that a table runs: its figures are meaningless')
    .option('--ungrouped', 'baselines write once per request, as their own guides show, with no group commit')
    .option('--only <text>', 'for features: only those whose name contains this text')
    .option('--build <name=directory>', 'for builds: another built checkout (repeatable)', appendValue)
    .option('--peer <name=url>', 'for peers: a running server (repeatable)', appendValue)
    .option('--pids <name=ids>', 'for peers: process ids of the server, then of its databases', appendValue)
}

export function applyDefaults({ quick, ...flags }: Flags): Options {
  const defaults = Object.entries(NUMERIC_OPTIONS).map(([name, sizes]) => [
    name,
    quick ? sizes.quick : sizes.full,
  ])
  return {
    ...Object.fromEntries(defaults),
    build: [],
    peer: [],
    pids: [],
    only: '',
    ungrouped: false,
    ...flags,
  }
}

/** Divides the durations by `divisor`, for tables that have many rows. */
export function shortenRounds(options: Options, divisor: number): Options {
  return { ...options, seconds: options.seconds / divisor, warmUp: options.warmUp / divisor }
}

/** Parses the `name=value` arguments of the repeatable option `flag`. */
export function parseNamedValues(flag: string, args: string[]): Map<string, string> {
  const valuesByName = new Map<string, string>()
  for (const argument of args) {
    const [, name, value] = /^([\w.-]+)=(.+)$/.exec(argument) ?? []
    if (!name || !value) throw new Error(`${flag} expects name=value, but got "${argument}".`)
    if (valuesByName.has(name)) throw new Error(`${flag} has the name "${name}" twice.`)
    valuesByName.set(name, value)
  }
  return valuesByName
}
