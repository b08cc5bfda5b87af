import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { RequestBuilder } from '../../src/delivery/request/request-builder.ts'
import { DAY, MINUTE } from '../../src/lib/clock.ts'
import { HttpTransport } from '../../src/transports/http/http-transport.ts'
import { startServerProcess } from '../support/command.ts'
import { startDeliveryFixture } from '../support/delivery-fixture.ts'
import { getEndpointPath, sendTestRequest } from '../support/endpoint-helpers.ts'
import { createEmptyStorage, ENGINES } from '../support/engines.ts'
import { startReceiver } from '../support/receiver.ts'

const LOG_MESSAGE = 'An attempt threw an exception'
const INTERNAL_ERROR = { status_code: null, error: 'connection', error_reason: 'internal_error' }
const HEALTHY_ENDPOINT = { status: 'enabled', failing_since: null }
const STACK_FRAMES_PATTERN = /^ +at .+(\n +at .+)*$/
/** Its second line has the format of a stack frame. */
const SECRET_MESSAGE = 'Invalid value top-secret\n  at top-secret'

/** Replaces a method of `prototype` until the test finishes. */
function mockMethod(prototype, methodName, implementation) {
  const spy = vi.spyOn(prototype, methodName).mockImplementation(implementation)
  onTestFinished(() => spy.mockRestore())
  return spy
}

function throwSecretError() {
  throw Object.assign(new TypeError(SECRET_MESSAGE), { code: 'ERR_TEST' })
}

const listExceptionLogs = (logs) => logs.filter(({ message }) => message === LOG_MESSAGE)

describe.each(ENGINES)('on %s', (engine) => {
  test.for([
    ['the request builder throws', RequestBuilder.prototype, 'buildRequest', throwSecretError],
    ['the transport throws', HttpTransport.prototype, 'send', throwSecretError],
    ['the transport rejects', HttpTransport.prototype, 'send', async () => throwSecretError()],
  ])(
    'when %s, the attempt fails, is logged without the error message, and is retried',
    async ([, prototype, methodName, implementation]) => {
      const { lacre, receiver, endpoint, path, publishAndWaitForAttempt, advanceToNextAttempt } =
        await startDeliveryFixture(engine)
      const spy = mockMethod(prototype, methodName, implementation)
      const delivery = await publishAndWaitForAttempt()
      expect(delivery).toMatchObject({ status: 'pending', attempts: [INTERNAL_ERROR] })
      expect(receiver.requests).toEqual([])
      expect(await lacre.requestJson('GET', path)).toMatchObject(HEALTHY_ENDPOINT)
      const testResult = await sendTestRequest(lacre, endpoint)
      expect(testResult).toMatchObject({ ok: false, ...INTERNAL_ERROR })

      // The second exception is within the same minute, so it is not logged.
      const exceptionLogs = listExceptionLogs(lacre.logs)
      expect(exceptionLogs).toEqual([
        {
          level: 'error',
          message: LOG_MESSAGE,
          endpoint_id: endpoint.id,
          tenant: 'default',
          error: 'TypeError',
          code: 'ERR_TEST',
          stack: expect.stringMatching(STACK_FRAMES_PATTERN),
        },
      ])
      expect(exceptionLogs[0].stack).toContain('throwSecretError')
      expect(JSON.stringify([lacre.logs, delivery, testResult])).not.toContain('top-secret')

      spy.mockRestore()
      expect(await advanceToNextAttempt(delivery)).toMatchObject({
        status: 'succeeded',
        attempts: [INTERNAL_ERROR, { status_code: 200, error_reason: null }],
      })
    },
  )

  test('exceptions that exhaust a delivery neither notify the tenant nor disable the endpoint', async () => {
    const { lacre, path, publishAndWaitForAttempt, advanceToNextAttempt } = await startDeliveryFixture(
      engine,
      undefined,
      {
        retrySchedule: '7d',
      },
    )
    mockMethod(HttpTransport.prototype, 'send', throwSecretError)
    expect(await advanceToNextAttempt(await publishAndWaitForAttempt())).toMatchObject({
      status: 'failed',
      attempts: [INTERNAL_ERROR, INTERNAL_ERROR],
    })
    lacre.clock.advanceTime(6 * DAY + MINUTE)
    await publishAndWaitForAttempt()
    expect(await lacre.requestJson('GET', path)).toMatchObject(HEALTHY_ENDPOINT)
    expect((await lacre.requestJson('GET', '/v1/notifications')).data).toEqual([])
    expect(listExceptionLogs(lacre.logs)).toHaveLength(3)
  })
})

test.for([[undefined], [null], ['top-secret'], [{ stack: 1 }]])(
  'a rejection with the non-error value %j fails the attempt',
  async ([thrownValue]) => {
    const { lacre, publishAndWaitForAttempt } = await startDeliveryFixture('SQLite')
    mockMethod(HttpTransport.prototype, 'send', () => Promise.reject(thrownValue))
    expect(await publishAndWaitForAttempt()).toMatchObject({ status: 'pending', attempts: [INTERNAL_ERROR] })
    expect(listExceptionLogs(lacre.logs)).toHaveLength(1)
    expect(JSON.stringify(lacre.logs)).not.toContain('top-secret')
  },
)

test('an unparsable stored URL fails only the attempts of its endpoint, and the process keeps running', async () => {
  const storage = await createEmptyStorage('SQLite')
  const receiver = await startReceiver()
  const setupNode = await startServerProcess(storage)
  const brokenEndpoint = await setupNode.createEndpoint({ url: `${receiver.url}/broken` })
  const healthyEndpoint = await setupNode.createEndpoint({ url: `${receiver.url}/healthy` })
  await setupNode.kill('SIGTERM')
  // The API rejects such a URL, so it is written directly.
  const database = new Sqlite(join(storage.dataDir, 'lacre.db'))
  database
    .prepare(`UPDATE endpoints SET settings = json_set(settings, '$.url', 'top-secret') WHERE id = ?`)
    .run(brokenEndpoint.id)
  database.close()

  const lacre = await startServerProcess(storage)
  await lacre.publishEvent()
  await lacre.waitForResource(`/v1/deliveries?endpoint_id=${brokenEndpoint.id}`, {
    data: [{ status: 'pending', attempt_count: 1, last_attempt: INTERNAL_ERROR }],
  })
  await lacre.waitForResource(`/v1/deliveries?endpoint_id=${healthyEndpoint.id}`, {
    data: [{ status: 'succeeded' }],
  })
  expect(receiver.requests).toMatchObject([{ path: '/healthy' }])
  expect(await lacre.requestJson('GET', getEndpointPath(brokenEndpoint))).toMatchObject(HEALTHY_ENDPOINT)
  expect(await lacre.requestJson('GET', '/readyz')).toEqual({ status: 'ok' })

  const { code, stderr } = await lacre.kill('SIGTERM')
  expect(code).toBe(0)
  const exceptionLines = stderr.split('\n').filter((line) => line.includes(LOG_MESSAGE))
  expect(exceptionLines.map((line) => JSON.parse(line))).toMatchObject([
    {
      level: 'error',
      endpoint_id: brokenEndpoint.id,
      code: 'ERR_INVALID_URL',
      stack: expect.stringMatching(STACK_FRAMES_PATTERN),
    },
  ])
  expect(stderr).not.toMatch(/top-secret|Invalid URL/)
})
