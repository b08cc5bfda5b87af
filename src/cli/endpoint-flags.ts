// The flags for an endpoint's settings.
import { type Command, Option } from 'commander'
import type { WithRawFilter } from '../sdk/api/request-bodies.ts'
import type { EndpointCreate, EndpointUpdate, Scheme } from '../sdk/api/types.ts'
import { createEnumParser, createListParser } from '../settings/parsers.ts'
import { createFlagParser, parseCount, parseSeconds, validateJsonText } from './flag-parsers.ts'
import { appendValue, HEADER_LINE_PATTERN, readLines, splitList, splitLowerCaseList } from './input.ts'

type EndpointSettings = WithRawFilter<Omit<EndpointUpdate, 'status' | 'basic_auth'>>
type OAuth2 = NonNullable<EndpointCreate['oauth2']>

export interface EndpointFlags {
  description?: string
  eventTypes?: string[]
  filter?: string
  schemes?: Scheme[]
  envelope?: boolean
  ordered?: boolean
  rateLimit?: number
  maxConcurrency?: number
  timeout?: number
  retrySchedule?: number[]
  header?: string[]
  headersFile?: string
  oauth2TokenUrl?: string
  oauth2ClientId?: string
  oauth2SecretFile?: string
  oauth2Scope?: string
  oauth2Audience?: string
  oauth2AuthMethod?: OAuth2['auth_method']
  tlsCa?: string
  tlsCert?: string
  tlsKey?: string
}

/** The update that each value of `--clear` sends. */
const CLEAR_UPDATES = {
  description: { description: null },
  'event-types': { event_types: null },
  filter: { filter: null },
  'rate-limit': { rate_limit: null },
  'max-concurrency': { max_concurrency: null },
  timeout: { timeout_seconds: null },
  'retry-schedule': { retry_schedule: null },
  headers: { headers: null },
  oauth2: { oauth2: null },
  tls: { tls: null },
  'basic-auth': { basic_auth: false },
} satisfies Record<string, EndpointUpdate>

export type ClearableSetting = keyof typeof CLEAR_UPDATES

/** Adds the flags that select an endpoint's events and their format. */
export function addContentFlags(command: Command): Command {
  return command
    .option('--event-types <list>', 'types such as deal.won, or wildcards such as deal.*', splitList)
    .option('--filter <json>', 'such as {"data.stage":"won","data.owner.id":[1,2]}')
    .option('--schemes <list>', 'any of timestamped, standard, ed25519, svix', splitLowerCaseList)
    .option('--envelope', 'send the whole event (the default)')
    .option('--no-envelope', 'send only the data of the event')
}

export function addEndpointFlags(command: Command): Command {
  return addContentFlags(command.option('--description <text>', 'a description of the endpoint'))
    .option('--ordered', 'deliver one event at a time, in the order accepted')
    .option('--no-ordered', 'deliver in any order (the default)')
    .option('--rate-limit <count>', 'the maximum attempts per second', parseCount)
    .option('--max-concurrency <count>', 'the maximum concurrent attempts', parseCount)
    .option('--timeout <duration>', 'the timeout of an attempt: 1s to 30s', parseSeconds)
    .option('--retry-schedule <delays>', 'such as 30s,5m,1h; or none', createListParser(parseSeconds))
    .option('-H, --header <line>', 'a custom header as "Name: value"; may repeat', appendValue)
    .option('--headers-file <file>', 'a file with one header per line, for secret values')
    .option('--oauth2-token-url <url>', 'get a token by the client credentials grant')
    .option('--oauth2-client-id <id>', 'the OAuth2 client id')
    .option('--oauth2-secret-file <file>', 'a file with the OAuth2 client secret')
    .option('--oauth2-scope <scope>', 'the OAuth2 scope')
    .option('--oauth2-audience <audience>', 'the OAuth2 audience')
    .option(
      '--oauth2-auth-method <method>',
      'basic or post',
      createFlagParser(createEnumParser('basic', 'post')),
    )
    .option('--tls-ca <file>', 'a private CA, in PEM')
    .option('--tls-cert <file>', 'a client certificate, in PEM')
    .option('--tls-key <file>', 'the private key of the client certificate, in PEM')
}

export function createClearOption(): Option {
  const names = Object.keys(CLEAR_UPDATES)
  return new Option('--clear <list>', `remove any of: ${names.join(', ')}`).argParser(
    createFlagParser(createListParser(createEnumParser(...names))),
  )
}

export function readSecret(filePath: string): string {
  const [secret, ...extraLines] = readLines(filePath)
  if (secret === undefined || extraLines.length > 0)
    throw new TypeError(`${filePath} must contain one secret, on one line.`)
  return secret
}

function readHeaders({ header, headersFile }: EndpointFlags): EndpointSettings['headers'] {
  if (header === undefined && headersFile === undefined) return undefined
  const entries = [...(headersFile === undefined ? [] : readLines(headersFile)), ...(header ?? [])].map(
    (line, index) => {
      const [, name, value = ''] = HEADER_LINE_PATTERN.exec(line.trim()) ?? []
      // The message omits `line`, which may contain a secret.
      if (!name) throw new TypeError(`Header number ${index + 1} must have the format "Name: value".`)
      return [name, value.trim()] as const
    },
  )
  const duplicate = entries.find(
    ([name], index) => entries.findIndex(([otherName]) => otherName === name) < index,
  )
  if (duplicate) throw new TypeError(`The header ${duplicate[0]} is given twice.`)
  return Object.fromEntries(entries)
}

function isDefined(value: unknown): boolean {
  return value !== undefined
}

function readOAuth2Settings(flags: EndpointFlags): OAuth2 | undefined {
  const { oauth2TokenUrl: token_url, oauth2ClientId: client_id, oauth2SecretFile: filePath } = flags
  const optionalFields = {
    scope: flags.oauth2Scope,
    audience: flags.oauth2Audience,
    auth_method: flags.oauth2AuthMethod,
  }
  if (token_url && client_id && filePath)
    return { token_url, client_id, client_secret: readSecret(filePath), ...optionalFields }
  if (![token_url, client_id, filePath, ...Object.values(optionalFields)].some(isDefined)) return undefined
  throw new TypeError(
    'OAuth2 needs --oauth2-token-url, --oauth2-client-id and --oauth2-secret-file together.',
  )
}

function readTlsSettings({ tlsCa, tlsCert, tlsKey }: EndpointFlags): EndpointSettings['tls'] {
  const files = [tlsCa, tlsCert, tlsKey]
  const [ca, cert, key] = files.map((filePath) =>
    filePath === undefined ? undefined : readLines(filePath).join('\n'),
  )
  return files.some(isDefined) ? { ca, cert, key } : undefined
}

export function readEndpointSettings(flags: EndpointFlags): EndpointSettings {
  return {
    description: flags.description,
    event_types: flags.eventTypes,
    rawFilter: flags.filter === undefined ? undefined : validateJsonText(flags.filter, '--filter'),
    schemes: flags.schemes,
    envelope: flags.envelope,
    ordered: flags.ordered,
    rate_limit: flags.rateLimit,
    max_concurrency: flags.maxConcurrency,
    timeout_seconds: flags.timeout,
    retry_schedule: flags.retrySchedule,
    headers: readHeaders(flags),
    oauth2: readOAuth2Settings(flags),
    tls: readTlsSettings(flags),
  }
}

export function buildEndpointUpdate(
  flags: EndpointFlags & { url?: string; clear?: ClearableSetting[] },
): EndpointUpdate {
  const update: Record<string, unknown> = { ...readEndpointSettings(flags), url: flags.url }
  for (const settingName of new Set(flags.clear)) {
    if (Object.keys(CLEAR_UPDATES[settingName]).some((name) => isDefined(update[name])))
      throw new TypeError(`${settingName} is both set and cleared.`)
    Object.assign(update, CLEAR_UPDATES[settingName])
  }
  if (!Object.values(update).some(isDefined)) throw new TypeError('Specify a setting to change. See --help.')
  return update
}
