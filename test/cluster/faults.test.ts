import { setTimeout as delay } from 'node:timers/promises'
import { expect, onTestFinished, test } from 'vitest'
import { groupBy } from '../../src/lib/collections.ts'
import { startServerProcess } from '../support/command.ts'
import { ENCRYPTION_KEY, runQuery } from '../support/engines.ts'
import { startPostgres } from '../support/postgres-server.ts'
import { startReceiver } from '../support/receiver.ts'

const PUBLISHERS_PER_NODE = 3
const MAX_ROUNDS = 2000
const EVENTS_BETWEEN_FAULTS = 100

// Runs in real time, since it waits for the leases of a paused node to expire.
test('no accepted event is lost, and only in-flight attempts repeat, across kills, a pause and database faults', {
  timeout: 180_000,
}, async () => {
  const database = await startPostgres()
  onTestFinished(database.close)
  // Slow enough that every node has attempts in flight at each fault.
  const receiver = await startReceiver(() => delay(100, 200))
  const acceptedIds = new Set<string>()
  const inFlightIds = new Set<string>()
  const errorStatuses = new Set<number>()
  const publishers: Promise<unknown>[] = []
  let isPublishing = true

  async function publishEvent(node, round: number) {
    if (round % 5 === 0) {
      const sql = `SELECT lacre.publish('from.outbox', '{}') AS id`
      return void acceptedIds.add((await runQuery(database.url, sql)).rows[0].id)
    }
    const { status, body } = await node.sendRequest('POST', '/v1/events', { type: 'from.api', data: round })
    if (status === 202) acceptedIds.add(body.id)
    else errorStatuses.add(status)
  }

  /** `brand` is in the User-Agent, so it identifies the process that sent each request. */
  async function startNode(brand: string) {
    const node = await startServerProcess({ databaseUrl: database.url, encryptionKey: ENCRYPTION_KEY, brand })
    async function runPublisher() {
      for (let round = 1; round < MAX_ROUNDS && isPublishing && node.child.signalCode === null; round++)
        await Promise.allSettled([publishEvent(node, round), delay(25)])
    }
    return {
      ...node,
      startPublishers: () => publishers.push(...Array.from({ length: PUBLISHERS_PER_NODE }, runPublisher)),
    }
  }

  async function injectFaultAfterEvents(injectFault: () => unknown) {
    const expectedCount = acceptedIds.size + EVENTS_BETWEEN_FAULTS
    await expect.poll(() => acceptedIds.size).toBeGreaterThan(expectedCount)
    await injectFault()
  }

  async function recordInFlightIds() {
    const { rows } = await runQuery(
      database.url,
      `SELECT event_id FROM lacre.pending_deliveries WHERE leased = 1
      UNION SELECT entry ->> 3 FROM lacre.lease_batches, json_array_elements(deliveries::json) AS entry
      WHERE NOT EXISTS (SELECT FROM lacre.completed_deliveries WHERE id = entry ->> 0)`,
    )
    for (const { event_id } of rows) inFlightIds.add(event_id)
  }

  // The first node becomes the leader, which runs maintenance and drains the outbox.
  const killedNode = await startNode('Killed')
  const [pausedNode, survivingNode] = await Promise.all([startNode('Paused'), startNode('Survivor')])
  await survivingNode.createEndpoint({ url: receiver.url })
  for (const node of [killedNode, pausedNode, survivingNode]) node.startPublishers()
  onTestFinished(() => {
    isPublishing = false
  })

  const terminateConnectionsSql =
    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'lacre'"
  await injectFaultAfterEvents(() => runQuery(database.url, terminateConnectionsSql))
  await injectFaultAfterEvents(() => killedNode.kill().then(recordInFlightIds))
  await injectFaultAfterEvents(() => {
    pausedNode.child.kill('SIGSTOP')
    return recordInFlightIds()
  })
  const newNode = await startNode('Replacement')
  newNode.startPublishers()
  for (const shutdownMode of ['immediate', 'fast'] as const) {
    await injectFaultAfterEvents(() => {
      database.stop(shutdownMode)
      return delay(300).then(database.start)
    })
  }
  await injectFaultAfterEvents(() => runQuery(database.url, terminateConnectionsSql))
  await injectFaultAfterEvents(() => {
    isPublishing = false
  })

  const countUnfinishedRows = async () =>
    (
      await runQuery(
        database.url,
        ['pending_deliveries', 'lease_batches', 'outbox']
          .map((table) => `SELECT FROM lacre.${table}`)
          .join(' UNION ALL '),
      )
    ).rowCount
  await expect.poll(countUnfinishedRows, { timeout: 90_000, interval: 250 }).toBe(0)
  pausedNode.child.kill('SIGCONT')
  await Promise.all(publishers)
  await expect.poll(countUnfinishedRows, { timeout: 60_000, interval: 250 }).toBe(0)
  for (const node of [pausedNode, survivingNode, newNode])
    expect(await node.kill('SIGTERM')).toMatchObject({ code: 0 })

  const requestsByEventId = groupBy(receiver.requests, ({ headers }) => headers['x-webhook-id'] as string)
  const duplicates = [...requestsByEventId].filter(([, requests]) => requests.length > 1)
  console.info(`${acceptedIds.size} accepted, ${duplicates.length} repeated of ${inFlightIds.size} in flight`)
  expect([...acceptedIds].filter((id) => !requestsByEventId.has(id))).toEqual([])
  expect([...errorStatuses]).toEqual([503])
  expect(duplicates.length).toBeGreaterThan(0)
  for (const [id, requests] of duplicates) {
    const healthyNodeRequests = requests.filter(({ headers }) =>
      /^(Survivor|Replacement)-/.test(headers['user-agent']),
    )
    expect(inFlightIds).toContain(id)
    expect(healthyNodeRequests.length).toBeLessThanOrEqual(1)
  }
})
