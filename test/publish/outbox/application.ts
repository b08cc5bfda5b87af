import pg from 'pg'
import { onTestFinished } from 'vitest'
import { startLacre } from '../../support/lacre.ts'
import { startReceiver } from '../../support/receiver.ts'

/** Opens an application's database connection, until the test finishes. */
export async function connectClient(url: string) {
  const client = new pg.Client(url)
  await client.connect()
  onTestFinished(() => client.end())
  return client
}

/** Starts a node with one endpoint for `acme`, and connects an application to the same database. */
export async function startApplication(options = {}, endpoint = {}) {
  const lacre = await startLacre('PostgreSQL', options)
  const receiver = await startReceiver()
  await lacre.createEndpoint({ url: receiver.url, tenant: 'acme', ...endpoint })
  const url = lacre.data.databaseUrl as string
  return { lacre, receiver, url, transaction: await connectClient(url) }
}

export const DEAL_WON_EVENT = { tenant: 'acme', type: 'deal.won', data: {} }

export async function countOutboxRows(client: pg.Client): Promise<number> {
  return (await client.query('SELECT FROM lacre.outbox')).rowCount as number
}
