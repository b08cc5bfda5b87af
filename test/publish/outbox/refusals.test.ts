import { expect, test } from 'vitest'
import { publish } from '../../../src/outbox.ts'
import { matchNotFound, matchProblem } from '../../api/problem-matcher.ts'
import { getReceivedIds } from '../../cluster/nodes.ts'
import { startLacre } from '../../support/lacre.ts'
import { DEAL_WON_EVENT, startApplication } from './application.ts'

const REFUSALS_PATH = '/v1/outbox/refusals'

test('an event that violates its schema is kept and logged, does not affect other events, and can be retried', async () => {
  const { lacre, receiver, transaction } = await startApplication()
  await lacre.requestJson('PUT', '/v1/event_types/deal.won', {
    schema: { type: 'object', required: ['amount'] },
  })
  await transaction.query('BEGIN')
  const { id } = await publish(DEAL_WON_EVENT, { transaction })
  const validEvent = await publish({ ...DEAL_WON_EVENT, data: { amount: 1 } }, { transaction })
  await transaction.query('COMMIT')

  const params = { field: 'data.amount', event_type: 'deal.won', keyword: 'required' }
  const refusal = {
    id,
    tenant: 'acme',
    code: 'schema_violation',
    reason: 'schema_mismatch',
    params,
    detail: expect.stringContaining('amount'),
  }
  await lacre.waitForResource(REFUSALS_PATH, { data: [refusal] })
  await expect
    .poll(() => lacre.logs.filter(({ level }) => level === 'error'))
    .toMatchObject([{ event_id: id }])
  expect(await lacre.requestJson('GET', `${REFUSALS_PATH}/${id}`)).toMatchObject({
    ...refusal,
    data_text: '{}',
  })
  expect((await lacre.requestJson('GET', `${REFUSALS_PATH}?tenant=other`)).data).toEqual([])
  expect(await lacre.sendRequest('POST', `${REFUSALS_PATH}/${id}/retry`)).toMatchObject(
    matchProblem(422, 'schema_violation', 'schema_mismatch', params),
  )

  await receiver.waitForRequests()
  await lacre.requestJson('DELETE', '/v1/event_types/deal.won')
  expect(await lacre.embedded.api.refusals.retry(id)).toEqual({ id, deliveries: 1 })
  await receiver.waitForRequests(2)
  expect(getReceivedIds(receiver)).toEqual([validEvent.id, id])
  expect((await lacre.requestJson('GET', REFUSALS_PATH)).data).toEqual([])
  expect((await lacre.requestJson('GET', `/v1/audit?target=${id}`)).data).toMatchObject([
    { action: 'refusal.retried' },
  ])
})

test('data that is too deep, and a key reused before its first event was stored, are kept until discarded', async () => {
  const { lacre, transaction } = await startApplication()
  await transaction.query(`
    SELECT lacre.publish('deep', repeat('[', 129) || repeat(']', 129));
    SELECT lacre.publish('first', '1', idempotency_key => 'key');
    SELECT lacre.publish('second', '1', idempotency_key => 'key')`)
  const { data } = await lacre.waitForResource(REFUSALS_PATH, {
    data: [
      {
        type: 'second',
        code: 'idempotency_conflict',
        reason: 'idempotency_type_mismatch',
        params: { field: 'idempotency_key' },
      },
      { type: 'deep', code: 'limit_exceeded', reason: 'json_too_deep', params: { limit: 128 } },
    ],
  })

  const { key } = await lacre.requestJson('POST', '/v1/api_keys', { role: 'manager', tenant: 'default' })
  expect(await lacre.authenticateWith(key).sendRequest('GET', REFUSALS_PATH)).toMatchObject(
    matchProblem(403, 'forbidden', 'role_not_allowed', { role: 'manager' }),
  )
  await lacre.embedded.api.refusals.discard(data[0].id)
  expect(await lacre.sendRequest('DELETE', `${REFUSALS_PATH}/${data[0].id}`)).toMatchObject(
    matchNotFound('refusal'),
  )
  expect((await lacre.requestJson('GET', REFUSALS_PATH)).data).toEqual([data[1]])
})

test('on SQLite, which has no outbox, the list is empty', async () => {
  expect(await (await startLacre('SQLite')).requestJson('GET', REFUSALS_PATH)).toEqual({
    data: [],
    next_cursor: null,
  })
})
