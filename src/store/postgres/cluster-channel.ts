import type pg from 'pg'
import type { EndpointRef } from '../../domain/endpoint.ts'
import type { ClusterChannel } from '../store.ts'
import { Connection } from './connection.ts'
import { ASSERT_SCHEMA_VERSION, SCHEMA } from './engine.ts'
import { rethrowQueryError } from './errors.ts'
import { getConnectionOptions } from './pool.ts'

const CHANNEL = 'lacre_work'
/** NOTIFY accepts under 8,000 bytes. */
const MAX_PAYLOAD_BYTES = 7900
const RECONNECT_DELAY_MS = 1000
/** Fails in a read-only transaction. It matches no row, so it needs no transaction id, WAL record or disk flush. */
const ASSERT_READ_WRITE = `UPDATE ${SCHEMA}.meta SET value = value WHERE false`

export class PostgresClusterChannel implements ClusterChannel {
  readonly #url: string
  readonly #pool: pg.Pool
  #listener: pg.Client | undefined
  #reconnectTimer: NodeJS.Timeout | undefined
  #isClosed = false

  constructor(url: string, pool: pg.Pool) {
    this.#url = url
    this.#pool = pool
  }

  async broadcast(endpoints: EndpointRef[]): Promise<void> {
    const payloads: string[] = []
    for (const { id, tenant } of endpoints) {
      // Neither an id nor a tenant can contain a tab or a line break.
      const line = `${id}\t${tenant}`
      const joined = `${payloads.at(-1)}\n${line}`
      if (payloads.length > 0 && Buffer.byteLength(joined) <= MAX_PAYLOAD_BYTES)
        payloads[payloads.length - 1] = joined
      else payloads.push(line)
    }
    await this.#pool.query('SELECT pg_notify($1, payload) FROM unnest($2::text[]) AS payload', [
      CHANNEL,
      payloads,
    ])
  }

  listen(onWork: (endpoints: EndpointRef[]) => void): void {
    const client = new Connection(getConnectionOptions(this.#url))
    const reconnectListener = (): void => {
      if (this.#isClosed || this.#listener !== client) return
      this.#listener = undefined
      void client.end()
      this.#reconnectTimer = setTimeout(() => this.listen(onWork), RECONNECT_DELAY_MS)
    }
    this.#listener = client
    client.on('error', reconnectListener)
    client.on('notification', ({ payload = '' }) => {
      const lines = [...payload.matchAll(/^(whe_\w{26})\t([^\n]+)/gm)]
      onWork(lines.map(([, id = '', tenant = '']) => ({ id, tenant })))
    })
    client
      .connect()
      .then(() => client.query(`LISTEN ${CHANNEL}`))
      .catch(reconnectListener)
  }

  async getClockOffset(): Promise<number> {
    const sentAt = Date.now()
    const { rows } = await this.#pool
      .query('SELECT (extract(epoch FROM clock_timestamp()) * 1000)::bigint AS now')
      .catch(rethrowQueryError)
    const receivedAt = Date.now()
    // Only the part that exceeds the round trip, so that synchronized clocks give exactly 0.
    return rows[0].now - Math.min(Math.max(rows[0].now, sentAt - 1), receivedAt + 1)
  }

  async assertWritable(): Promise<void> {
    await this.#pool.query(`${ASSERT_SCHEMA_VERSION}; ${ASSERT_READ_WRITE}`).catch(rethrowQueryError)
  }

  async close(): Promise<void> {
    this.#isClosed = true
    clearTimeout(this.#reconnectTimer)
    await this.#listener?.end()
  }
}
