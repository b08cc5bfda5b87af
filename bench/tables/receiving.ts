/** Times one signed request through each adapter and verifier. */
import { strictEqual } from 'node:assert'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import express from 'express'
import Fastify from 'fastify'
import { ensureSystemProgram } from '../../scripts/system-program.mjs'
import { startHttpServer } from '../harness/auxiliary-servers.ts'
import { createTemporaryDirectory, registerCleanup } from '../harness/cleanup.ts'
import { Connection, serializePostRequest } from '../harness/connection.ts'
import { importBuiltModule } from '../harness/import-built-module.ts'
import { createDeliveryBody, KB, MIB } from '../harness/payload.ts'
import { compareInputSizes, type DurationsMs, timeTasks } from '../harness/size-comparison.ts'
import { LACRE_CLI_PATH, spawnSubprocess } from '../harness/subprocess.ts'
import { type Options, shortenRounds } from '../options.ts'
import type { Table } from '../report/table.ts'
import { EVENT_TYPE } from '../sender.ts'
import { API_KEY as secret } from '../senders/api.ts'

const sdk = await importBuiltModule<typeof import('../../src/sdk/index.ts')>('sdk/index.js')
const handler = sdk.createHandler({ secret, on: { [EVENT_TYPE]: () => {} } })
const SIGNATURE_HEADER = 'Lacre-Signature'
const HANDLED_STATUS = '"handled"'

interface SignedRequest {
  body: Buffer<ArrayBuffer>
  /** The path of a file that contains `body`. */
  file: string
  headers: Record<string, string>
}

/** Checks the body, since an ignored event also gets status 200. */
function assertHandled(responseBody: string | Buffer): void {
  if (!responseBody.includes(HANDLED_STATUS)) throw new Error(`The event was not handled: ${responseBody}`)
}

/** Returns each server's origin, by name. */
async function startServers(): Promise<Record<string, string>> {
  const fastify = Fastify().register(sdk.toFastify(handler))
  registerCleanup(() => fastify.close())
  return {
    'node:http, discarding the body': await startHttpServer((request, response) => {
      request.resume().on('end', () => response.end(HANDLED_STATUS))
    }),
    'node:http, toNode': await startHttpServer(sdk.toNode(handler)),
    'Express, toExpress': await startHttpServer(express().post('/', sdk.toExpress(handler))),
    'Fastify, toFastify': await fastify.listen({ host: '127.0.0.1', port: 0 }),
  }
}

function timeInProcess({ body, headers }: SignedRequest, seconds: number): Promise<DurationsMs> {
  const handleRequest = sdk.toFetch(handler)
  const createRequest = (): Request => new Request('http://localhost/', { method: 'POST', headers, body })
  const tasks = {
    'verifyRequest alone': () => sdk.verifyRequest(body, headers, secret),
    'Fetch Request, discarding the body': () =>
      createRequest()
        .arrayBuffer()
        .then(() => new Response(HANDLED_STATUS).text()),
    'Fetch Request, toFetch': async () => assertHandled(await (await handleRequest(createRequest())).text()),
  }
  return timeTasks(tasks, seconds)
}

async function timeOverHttp(
  servers: Record<string, string>,
  signedRequest: SignedRequest,
  seconds: number,
): Promise<DurationsMs> {
  const durationsMs: DurationsMs = {}
  for (const [name, origin] of Object.entries(servers)) {
    const request = serializePostRequest(origin, {
      path: '/',
      headers: signedRequest.headers,
      body: signedRequest.body.toString(),
    })
    const connection = new Connection(origin)
    const sendRequest = async (): Promise<void> => assertHandled((await connection.send(request)).body)
    Object.assign(
      durationsMs,
      await timeTasks({ [name]: sendRequest }, seconds).finally(() => connection.close()),
    )
  }
  return durationsMs
}

/** The script times itself, which excludes the interpreter's start-up. */
async function timeScript(
  interpreter: string,
  name: string,
  { file: filePath, headers }: SignedRequest,
  seconds: number,
): Promise<number> {
  const script = fileURLToPath(new URL(`../programs/${name}`, import.meta.url))
  const args = [script, filePath, headers[SIGNATURE_HEADER] as string, secret, EVENT_TYPE, `${seconds}`]
  const output = await spawnSubprocess(interpreter, args).waitForOutput()
  if (!(Number(output) > 0)) throw new Error(`${name} printed no time: ${output}`)
  return Number(output)
}

async function timeSignCommand(
  { body, file: filePath }: SignedRequest,
  seconds: number,
): Promise<DurationsMs> {
  const args = [LACRE_CLI_PATH, 'sign', filePath, '--secret', secret, '--json']
  const output: string[] = []
  const runSignCommand = async (): Promise<number> =>
    output.push(await spawnSubprocess(process.execPath, args).waitForOutput())
  const durationsMs = await timeTasks({ 'lacre sign, from start to exit': runSignCommand }, seconds)
  for (const headers of output)
    strictEqual(
      (await sdk.constructEvent(body, JSON.parse(headers)[SIGNATURE_HEADER], secret)).type,
      EVENT_TYPE,
    )
  return durationsMs
}

export async function runBenchmark(options: Options): Promise<Table[]> {
  const servers = await startServers()
  const [python, php] = [ensureSystemProgram('python3'), ensureSystemProgram('php')]
  const trials = [KB, MIB].map((bytes) => {
    const body = Buffer.from(createDeliveryBody(bytes))
    const filePath = join(createTemporaryDirectory(), 'body.json')
    writeFileSync(filePath, body)
    return async ({ seconds }: Options): Promise<DurationsMs> => {
      const signedRequest = { body, file: filePath, headers: await sdk.signRequest(body, secret) }
      return {
        ...(await timeInProcess(signedRequest, seconds)),
        ...(await timeOverHttp(servers, signedRequest, seconds)),
        'Python, construct_event': await timeScript(python, 'verify.py', signedRequest, seconds),
        'PHP, constructEvent': await timeScript(php, 'verify.php', signedRequest, seconds),
        ...(await timeSignCommand(signedRequest, seconds)),
      }
    }
  })
  const table = await compareInputSizes('Receiving 1 KB and 1 MiB', trials, shortenRounds(options, 8))
  return [{ ...table, note: 'node:http, Express and Fastify include the round trip on loopback.' }]
}
