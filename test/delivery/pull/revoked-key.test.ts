import { describe, expect, test } from 'vitest'
import { ENGINES } from '../../support/engines.ts'
import { startLacre } from '../../support/lacre.ts'

describe.each(ENGINES)('on %s', (engine) => {
  test('a long poll receives no event that is published after its key is revoked', async () => {
    const lacre = await startLacre(engine)
    const path = `/v1/webhook_endpoints/${(await lacre.createEndpoint({ kind: 'pull' })).id}/pull`
    const { id, key } = await lacre.requestJson('POST', '/v1/api_keys', {
      role: 'manager',
      tenant: 'default',
    })
    const longPoll = lacre.authenticateWith(key).sendRequest('POST', path, { wait_seconds: 30 })
    // When this shorter poll returns, the first one is also waiting.
    await lacre.authenticateWith(key).requestJson('POST', path, { wait_seconds: 0.3 })

    await lacre.requestJson('DELETE', `/v1/api_keys/${id}`)
    await lacre.publishEvent()
    expect((await longPoll).status).toBe(401)
    expect((await lacre.requestJson('POST', path, {})).data).toHaveLength(1)
  })
})
