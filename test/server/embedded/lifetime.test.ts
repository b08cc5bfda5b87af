import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { text } from 'node:stream/consumers'
import { describe, expect, onTestFinished, test } from 'vitest'
import { createLacre, Problem, StartError } from '../../../src/index.ts'
import { createEmptyStorage, ENGINES } from '../../support/engines.ts'
import { startLacre } from '../../support/lacre.ts'
import { startReceiver } from '../../support/receiver.ts'

describe.each(ENGINES)('on %s', (engine) => {
  test('close() records the in-flight attempt, and the process then exits', async () => {
    const storage = await createEmptyStorage(engine)
    const receiver = await startReceiver(
      ({ body }) => ({ succeeded: 200, failed: 500 })[JSON.parse(body).type],
    )
    const hostProcess = spawn(process.execPath, [
      'test/server/embedded/host.mjs',
      JSON.stringify({ ...storage, url: receiver.url }),
    ])
    onTestFinished(() => void hostProcess.kill('SIGKILL'))
    const [exited, stderr] = [once(hostProcess, 'exit'), text(hostProcess.stderr)]
    const requests = await receiver.waitForRequests(3)

    hostProcess.stdin.end()
    await once(hostProcess.stdout, 'data')
    requests.find(({ body }) => body.includes('slow')).response.end()
    expect(await exited).toEqual([0, null])
    expect(await stderr).not.toMatch(/"level":"error"/)

    const { data: deliveries } = await (await startLacre(engine, storage)).requestJson(
      'GET',
      '/v1/deliveries',
    )
    expect(deliveries).toMatchObject(
      ['succeeded', 'pending', 'succeeded'].map((status) => ({ status, attempt_count: 1 })),
    )
  })

  test('a publish that races close() is either stored or rejected', async () => {
    const { embedded, data: storage } = await startLacre(engine)
    const publishBeforeClose = embedded.publish({ type: 'before', data: 1 })
    await Promise.all([embedded.close(), embedded.close()])
    const errorAfterClose = await embedded.publish({ type: 'after', data: 1 }).catch((error) => error)

    expect(errorAfterClose).toBeInstanceOf(Problem)
    expect(errorAfterClose).toMatchObject({ code: 'unavailable', reason: 'shutting_down' })
    const { data: events } = await (await startLacre(engine, storage)).requestJson('GET', '/v1/events')
    expect(events).toMatchObject([{ id: (await publishBeforeClose).id }])
  })
})

test('an invalid option throws a StartError that names it', async () => {
  await expect(createLacre({ timeout: 'soon' })).rejects.toThrow(StartError)
  await expect(createLacre({ databaseURL: 'postgres://' })).rejects.toThrow('no setting named databaseURL')
})
