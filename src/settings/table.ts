import { LIMITS } from '../domain/limits.ts'
import { ENCRYPTION_KEY_PATTERN } from '../lib/cipher.ts'
import { DAY, SECOND } from '../lib/clock.ts'
import { BUILT_IN_HEADERS } from '../signing/headers.ts'
import { DEFAULT_BRAND, getSignatureHeaderName } from '../signing/timestamped.ts'
import { type AllowlistEntry, parseAllowlistEntry } from '../transports/network/address-policy.ts'
import {
  createByteSizeParser,
  createDurationParser,
  createEnumParser,
  createIntegerParser,
  createListParser,
  createPatternParser,
  createUrlParser,
  type Parser,
  parseBoolean,
  parseNonEmptyText,
  throwExpected,
} from './parsers.ts'

interface Setting<Value> {
  /** The name of the flag's argument in the help. Null for a boolean flag. */
  argumentName: string | null
  help: string
  /** The default, in the syntax of the flag. Null if there is no default. */
  defaultValue: string | null
  parse: Parser<Value>
  /** The setting has no flag, because other users of the machine can read process arguments. */
  isEnvironmentOnly?: true
}

function defineSetting<Value>(
  argumentName: string | null,
  defaultValue: string,
  parse: Parser<Value>,
  help: string,
): Setting<Value> {
  return { argumentName, help, defaultValue, parse }
}

function defineOptionalSetting<Value>(
  argumentName: string,
  parse: Parser<Value>,
  help: string,
): Setting<Value | null> {
  return { argumentName, help, defaultValue: null, parse }
}

function defineSecretSetting(pattern: RegExp, expected: string, help: string): Setting<string | null> {
  return {
    ...defineOptionalSetting('key', createPatternParser(pattern, expected, { isSecret: true }), help),
    isEnvironmentOnly: true,
  }
}

const parseBrand: Parser<string> = (text) => {
  createPatternParser(/^[a-z\d][a-z\d-]{0,63}$/i, 'up to 64 letters, digits and -')(text)
  const header = getSignatureHeaderName(text)
  return BUILT_IN_HEADERS.includes(header.toLowerCase())
    ? throwExpected(`another name: ${header} is a reserved header`)
    : text
}

const parseAllowedNetwork: Parser<AllowlistEntry> = (text) =>
  parseAllowlistEntry(text) ??
  throwExpected('a list of CIDRs, hosts and host:port pairs', text.replace(/.*@/, '…@'))

/** Rejects empty text, which usually comes from an unset shell variable. `none` disables retries. */
const parseRetrySchedule: Parser<number[]> = (text) =>
  /[^\s,]/.test(text)
    ? createListParser(createDurationParser(0, 7 * DAY))(text)
    : throwExpected('a list of durations, or none')

const parseHttpUrl = createUrlParser('https', 'http')

const parsePublicUrl: Parser<string> = (text) => {
  const url = parseHttpUrl(text)
  const baseUrl = url.origin + url.pathname
  return url.href === baseUrl
    ? baseUrl.replace(/\/+$/, '')
    : throwExpected('a URL with no credentials, query or fragment')
}

const parseOrigin: Parser<string> = (text) =>
  createPatternParser(
    /^https?:\/\/(\*\.)?([a-z\d.-]+|\[[\da-f:]+\])(:\d+)?\/?$/i,
    'a list of origins, such as https://app.example.com',
  )(text).replace(/\/$/, '')

const parseDatabaseUrl: Parser<string> = (text) => {
  createPatternParser(/^postgres(ql)?:\/\//i, 'a URL that starts with postgres://', { isSecret: true })(text)
  // The host may be omitted if the query string specifies a Unix socket.
  const url = URL.parse(text.replace('@/', '@localhost/'))
  // An unescaped # / or ? truncates the password, and the remainder would be printed as a host or database
  // name.
  const isPasswordTruncated = url?.username === '' && /^[^/]*\/\/[^/?#]*:[^/?#]*[/?#][^=]*@/.test(text)
  return url && !isPasswordTruncated
    ? text
    : throwExpected('a valid URL: check the port, and percent-encode any # / ? or @ in the password')
}

/** Each setting is a flag of `serve`, a LACRE_ environment variable and an option of `createLacre`. */
export const SETTINGS = {
  host: defineSetting('address', '127.0.0.1', parseNonEmptyText, 'the address to listen on'),
  port: defineSetting(
    'port',
    '7420',
    createIntegerParser(0, 65_535),
    'the port to listen on; 0 selects a free port',
  ),
  publicUrl: defineOptionalSetting(
    'url',
    parsePublicUrl,
    'the external URL of this server, for portal links',
  ),
  dataDir: defineSetting(
    'directory',
    './lacre-data',
    parseNonEmptyText,
    'the directory of the SQLite file and the encryption key',
  ),
  databaseUrl: defineOptionalSetting('url', parseDatabaseUrl, 'use PostgreSQL; needs LACRE_ENCRYPTION_KEY'),
  apiKey: defineSecretSetting(
    /^[!-~]{24,}$/,
    '24 characters or more, in ASCII and with no space',
    'an admin key',
  ),
  encryptionKey: defineSecretSetting(
    ENCRYPTION_KEY_PATTERN,
    '64 hex characters (openssl rand -hex 32)',
    'encrypts stored secrets',
  ),
  role: defineSetting(
    'role',
    'all',
    createEnumParser('all', 'api', 'delivery'),
    'the role of this node: all, api or delivery',
  ),
  brand: defineSetting('name', DEFAULT_BRAND, parseBrand, 'the name in <Brand>-Signature and User-Agent'),
  legacySignature: defineSetting(null, 'true', parseBoolean, 'the X-Webhook-Signature header'),
  retrySchedule: defineSetting(
    'delays',
    '1m,5m,30m,2h,4h,7h,10h',
    parseRetrySchedule,
    'the delays between attempts',
  ),
  retryOnRecovery: defineSetting(null, 'true', parseBoolean, 'early retries when an outage ends'),
  timeout: defineSetting(
    'duration',
    '10s',
    createDurationParser(1, 120 * SECOND),
    'the timeout of an attempt',
  ),
  disableAfter: defineSetting(
    'duration',
    '5d',
    createDurationParser(100, 3650 * DAY),
    'disable an endpoint that fails for this long',
  ),
  rotationOverlap: defineSetting(
    'duration',
    '24h',
    createDurationParser(0, LIMITS.overlapSeconds * SECOND),
    'how long a rotated secret keeps signing',
  ),
  retention: defineSetting(
    'duration',
    '30d',
    createDurationParser(100, 3650 * DAY),
    'how long history is kept',
  ),
  allowNetwork: defineSetting(
    'list',
    'none',
    createListParser(parseAllowedNetwork),
    'private CIDRs, hosts and host:port pairs that may be reached',
  ),
  allowHttp: defineSetting(null, 'false', parseBoolean, 'plain http:// to public hosts'),
  proxy: defineOptionalSetting('url', parseHttpUrl, 'send through this HTTP proxy'),
  maxDataSize: defineSetting('size', '1MiB', createByteSizeParser(15), "the maximum size of an event's data"),
  maxEndpoints: defineSetting(
    'count',
    '100',
    createIntegerParser(1, 10_000),
    'the maximum number of endpoints per tenant',
  ),
  brandName: defineOptionalSetting(
    'text',
    createPatternParser(/^\P{Cc}{1,60}$/u, 'up to 60 characters'),
    'the name in the portal and in emails (default: --brand)',
  ),
  brandLogo: defineOptionalSetting(
    'file',
    parseNonEmptyText,
    "the portal's logo: an SVG, PNG, JPEG or WebP file",
  ),
  brandColor: defineOptionalSetting(
    'hex',
    createPatternParser(/^#[\da-f]{6}$/i, 'a colour such as "#b4232a"'),
    "the portal's colour",
  ),
  frameOrigins: defineSetting(
    'list',
    'none',
    createListParser(parseOrigin),
    'the origins that may embed the portal in a frame',
  ),
  smtpUrl: defineOptionalSetting(
    'url',
    createUrlParser('smtps', 'smtp'),
    "email notifications to tenants' contacts; needs --smtp-from",
  ),
  smtpFrom: defineOptionalSetting(
    'address',
    createPatternParser(/^\P{Cc}+@\P{Cc}+$/u, 'an email address'),
    'the sender address of notification emails',
  ),
  logLevel: defineSetting(
    'level',
    'info',
    createEnumParser('debug', 'info', 'warn', 'error', 'silent'),
    'debug, info, warn, error or silent',
  ),
}

export type SettingName = keyof typeof SETTINGS
export type Settings = { [Name in SettingName]: ReturnType<(typeof SETTINGS)[Name]['parse']> }

export const SETTING_NAMES = Object.keys(SETTINGS) as SettingName[]

export function toFlagName(name: string): string {
  return `--${name.replace(/[A-Z]/g, '-$&').toLowerCase()}`
}

export function toEnvironmentVariable(name: string): string {
  return `LACRE_${name.replace(/[A-Z]/g, '_$&').toUpperCase()}`
}
