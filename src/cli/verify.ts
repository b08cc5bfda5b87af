import { type Command, Option } from 'commander'
import { LacreSignatureVerificationError } from '../sdk/errors.ts'
import { type RequestOptions, verifyRequest } from '../sdk/verify/verify-request.ts'
import { DEFAULT_BRAND, getSignatureHeaderName, LEGACY_HEADER } from '../signing/timestamped.ts'
import { appendValue, HEADER_LINE_PATTERN, readLines } from './input.ts'
import { createSigningCommand, parseWholeSeconds, type SigningFlags } from './signing-command.ts'

const EXAMPLES = `
Examples:
  $ export LACRE_WEBHOOK_SECRET=...
  $ lacre verify body.json --signature 't=1798891200,v1=5257a8...'
  $ lacre verify body.json --headers-file headers.txt --now 1798891200 --json
  $ lacre verify body.json -H 'webhook-id: ...' -H 'webhook-timestamp: ...' -H 'webhook-signature: ...'

Exit codes: 0 valid, 1 not valid, 2 usage error.`

interface Flags extends SigningFlags {
  signature?: string
  header?: string[]
  headersFile?: string
  tolerance?: number
  legacy?: boolean
}

function readHeaders({
  signature,
  header = [],
  headersFile,
  brand = DEFAULT_BRAND,
  legacy,
}: Flags): Map<string, string> {
  if (signature === undefined && header.length === 0 && headersFile === undefined) {
    throw new TypeError('Specify the signature in --signature, --header or --headers-file.')
  }
  if (header.some((line) => !HEADER_LINE_PATTERN.test(line)))
    throw new TypeError('--header must have the format "Name: value".')
  // Lines that are not headers, such as the request line of a captured request, are ignored.
  const lines = [...(headersFile === undefined ? [] : readLines(headersFile)), ...header]
  const headers = new Map<string, string>()
  for (const [, name = '', value = ''] of lines.map((line) => HEADER_LINE_PATTERN.exec(line) ?? [])) {
    const previousValues = headers.get(name.toLowerCase())
    const isRepeated = previousValues !== undefined && previousValues !== value.trim()
    if (name)
      headers.set(name.toLowerCase(), isRepeated ? `${previousValues}, ${value.trim()}` : value.trim())
  }
  if (signature !== undefined) {
    const name = legacy ? LEGACY_HEADER : getSignatureHeaderName(brand)
    // Accepts the complete header line as well as its value.
    headers.set(name.toLowerCase(), HEADER_LINE_PATTERN.exec(signature.trim())?.[2] ?? signature)
  }
  return headers
}

async function runVerify(
  readBody: () => Promise<Uint8Array>,
  secrets: string[],
  flags: Flags,
): Promise<void> {
  const headers = readHeaders(flags)
  const body = await readBody()
  const options: RequestOptions = { brand: flags.brand, now: flags.now, toleranceSeconds: flags.tolerance }
  try {
    if (flags.legacy) {
      const { constructLegacyEvent } = await import('../sdk/verify/legacy.ts')
      await constructLegacyEvent(body, headers.get(LEGACY_HEADER.toLowerCase()), secrets)
    } else {
      await verifyRequest(body, headers, secrets, { ...options, envelope: false })
    }
    console.log(flags.json ? JSON.stringify({ valid: true, reason: null, findings: [] }) : 'Valid.')
  } catch (error) {
    if (!(error instanceof LacreSignatureVerificationError)) throw error
    const { diagnose } = await import('../sdk/diagnose.ts')
    const signature =
      flags.signature === undefined
        ? headers
        : headers.get(getSignatureHeaderName(flags.brand ?? DEFAULT_BRAND).toLowerCase())
    const findings = flags.legacy ? [] : await diagnose(body, signature, secrets, options)
    const messages = (findings.length > 0 ? findings : [error]).map(({ message }) => `  ${message}`)
    const { reason } = error
    console.log(
      flags.json
        ? JSON.stringify({ valid: false, reason, findings })
        : [`Not valid: ${reason}`, ...messages].join('\n'),
    )
    process.exitCode = 1
  }
}

export const command: Command = createSigningCommand('verify', runVerify)
  .description("Check a webhook's signature, and explain a failure.")
  .addOption(
    new Option('--signature <value>', 'the <Brand>-Signature header: t=...,v1=...').conflicts([
      'header',
      'headersFile',
    ]),
  )
  .option('-H, --header <line>', 'a header as "Name: value", under any scheme; may repeat', appendValue)
  .option('--headers-file <file>', 'a file with one header per line, as `lacre sign` prints them')
  .option('--brand <brand>', "read only this brand's header (default: any brand's)")
  .option('--tolerance <seconds>', 'the maximum clock skew (default: 300)', parseWholeSeconds)
  .option('--legacy', `check ${LEGACY_HEADER} instead, which has no replay protection`)
  .addHelpText('after', EXAMPLES)
