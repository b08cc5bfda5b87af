import { setTimeout as delay } from 'node:timers/promises'
import { Command } from 'commander'
import { DEFAULT_TENANT } from '../domain/event.ts'
import { SECOND } from '../lib/clock.ts'
import type { ApiClient } from '../sdk/api/client.ts'
import { isApiError } from '../sdk/api/errors.ts'
import type { CreatedEndpoint, PulledDelivery } from '../sdk/api/types.ts'
import { createUrlParser } from '../settings/parsers.ts'
import {
  type ApiFlags,
  createClient,
  createInterruptSignal,
  formatExamples,
  resolveClientOptions,
  setApiAction,
} from './api-command.ts'
import { addContentFlags, type EndpointFlags, readEndpointSettings, readSecret } from './endpoint-flags.ts'
import { escapeControlCharacters } from './escape.ts'
import { createFlagParser } from './flag-parsers.ts'
import { type ForwardResult, forwardDelivery } from './listen/forward.ts'
import { runWithTemporaryEndpoint } from './listen/temporary-endpoint.ts'
import { formatJson, printLine, printMessage } from './output.ts'
import { SECRET_VARIABLE } from './signing-command.ts'

/** Five deliveries with a 10 s timeout each are acknowledged within the 60 s lease of a pull. */
const PULL_REQUEST = { limit: 5, wait_seconds: 25 }

interface Flags extends ApiFlags, EndpointFlags {
  forwardTo: URL
  tenant?: string
  secretFile?: string
}

function formatResult(
  { headers, body, delivery_id }: PulledDelivery,
  result: ForwardResult,
  flags: Flags,
): string {
  const event_id = new Headers(headers).get('x-webhook-id')
  const type: string | null = flags.envelope === false ? null : JSON.parse(body).type
  if (flags.json) return formatJson({ event_id, type, delivery_id, ...result })
  const outcome = `${result.status_code ?? result.error} in ${result.duration_ms} ms`
  const parts = [new Date().toTimeString().slice(0, 8), type, event_id, outcome, !result.ok && '(failed)']
  return escapeControlCharacters(parts.filter(Boolean).join('  '))
}

async function forwardUntilAborted(
  client: ApiClient,
  endpointId: string,
  flags: Flags,
  signal: AbortSignal,
): Promise<void> {
  let isDisconnected = false
  while (!signal.aborted) {
    try {
      const deliveries = await client.endpoints.pull(
        endpointId,
        isDisconnected ? { limit: PULL_REQUEST.limit } : PULL_REQUEST,
        { signal },
      )
      if (isDisconnected) printMessage('Reconnected.')
      isDisconnected = false
      for (const delivery of deliveries) {
        const result = await forwardDelivery(flags.forwardTo, delivery, signal)
        if (signal.aborted) return
        await printLine(formatResult(delivery, result, flags))
        if (result.ok) await client.endpoints.ack(endpointId, [delivery.delivery_id], { signal })
      }
    } catch (error) {
      if (signal.aborted) return
      if (!isApiError(error) || !error.transient) throw error
      if (!isDisconnected) printMessage(`${error.message} Retrying.`)
      isDisconnected = true
      await delay(SECOND)
    }
  }
}

function printBanner(
  { tenant, secret, standard_secret, public_key }: CreatedEndpoint,
  isSecretProvided: boolean,
  targetUrl: URL,
): void {
  if (!isSecretProvided) printMessage(`Signing secret: ${secret}`)
  if (!isSecretProvided && standard_secret) printMessage(`Standard Webhooks secret: ${standard_secret}`)
  if (public_key) printMessage(`Public key: ${public_key}`)
  printMessage(
    `Forwarding the events of ${tenant} to ${targetUrl.origin}${targetUrl.pathname}. Stop with Ctrl-C.`,
  )
}

async function runListen(flags: Flags): Promise<void> {
  if (flags.forwardTo.username || flags.forwardTo.password)
    throw new TypeError('--forward-to must not contain credentials.')
  const client = createClient(flags)
  const secret =
    flags.secretFile === undefined ? process.env[SECRET_VARIABLE] || undefined : readSecret(flags.secretFile)
  const caller = await client.me()
  const settings = {
    ...readEndpointSettings(flags),
    secret,
    tenant: flags.tenant ?? caller.tenant ?? DEFAULT_TENANT,
  }
  const signal = createInterruptSignal()
  await runWithTemporaryEndpoint(client, resolveClientOptions(flags).baseUrl, settings, (endpoint) => {
    printBanner(endpoint, secret !== undefined, flags.forwardTo)
    return forwardUntilAborted(client, endpoint.id, flags, signal)
  })
}

export const command: Command = setApiAction(
  addContentFlags(
    new Command('listen')
      .description("Forward a tenant's signed events to this machine, with no tunnel.")
      .requiredOption(
        '--forward-to <url>',
        'the URL of your receiver',
        createFlagParser(createUrlParser('http', 'https')),
      )
      .option('--tenant <id>', "the tenant whose events to forward (default: the key's tenant, or default)")
      .option(
        '--secret-file <file>',
        `sign with this secret (default: $${SECRET_VARIABLE}, or a generated secret)`,
      ),
  ).addHelpText(
    'after',
    formatExamples(
      "lacre listen --forward-to http://localhost:3000/webhooks --tenant acme --event-types 'deal.*'",
    ),
  ),
  runListen,
)
