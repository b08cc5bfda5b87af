/** Times verifying and parsing with each library, and prints the rows as JSON. */
import { deepStrictEqual } from 'node:assert'
import { randomBytes } from 'node:crypto'
import { Webhook } from 'standardwebhooks'
import Stripe from 'stripe'
import { importBuiltModule } from '../harness/import-built-module.ts'
import { createPayload, formatSize, KB, MIB } from '../harness/payload.ts'
import { interleaveTrials } from '../harness/rounds.ts'
import { timeCalls } from '../harness/timing.ts'
import type { Options } from '../options.ts'
import type { Row } from '../report/table.ts'

const options: Options = JSON.parse(process.argv[2] as string)
const sdk = await importBuiltModule<typeof import('../../src/sdk/index.ts')>('sdk/index.js')
const secret = `whsec_${randomBytes(32).toString('base64')}`
const standardVerifier = new Webhook(secret)
const rows: Row[] = []

// Every library calls JSON.parse, whose cost depends on the number of values in the payload.
const PAYLOAD_FACTORIES = {
  'nested JSON': createPayload,
  'mostly text': (bytes: number) =>
    JSON.stringify({ notes: ''.padEnd(bytes - 12, 'Signed after the second call. ') }),
}
const cases = Object.entries(PAYLOAD_FACTORIES).flatMap(([payloadKind, createData]) =>
  [KB, MIB].map((bytes) => ({ Payload: `${formatSize(bytes)}, ${payloadKind}`, data: createData(bytes) })),
)

for (const { Payload: payloadName, data } of cases) {
  const text = `{"id":"evt_1","event":"deal.won","type":"deal.won","timestamp":"2027-01-02T12:00:00.000Z","data":${data}}`
  const body = Buffer.from(text)
  const header = (await sdk.signRequest(body, secret))['Lacre-Signature'] as string
  const headers = await sdk.signRequest(body, secret, { schemes: ['standard'] })
  const verifiers = Object.entries({
    lacre: () => sdk.constructEvent(body, header, secret),
    stripe: () => Stripe.webhooks.constructEvent(body, header, secret),
    'lacre, Standard Webhooks': async () => (await sdk.verifyRequest(body, headers, secret)).payload,
    standardwebhooks: () => standardVerifier.verify(body, headers),
    'parsing alone, with no check': () => JSON.parse(body.toString()),
  })
  for (const [, verify] of verifiers) deepStrictEqual(await verify(), JSON.parse(text))
  const trials = verifiers.map(
    ([name, verify]) => [name, ({ seconds }: Options) => timeCalls(verify, seconds)] as const,
  )
  const timings = await interleaveTrials(Object.fromEntries(trials), options)
  const lacreMicroseconds = timings.get('lacre')?.microseconds as number
  for (const [library, { microseconds }] of timings) {
    rows.push({
      Payload: payloadName,
      Library: library,
      'µs each': microseconds,
      '× lacre': microseconds / lacreMicroseconds,
    })
  }
}
console.log(JSON.stringify(rows))
