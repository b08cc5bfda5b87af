import { publish } from 'lacre/outbox'
import type { Pool } from 'pg'

export async function winDeal(pool: Pool, id: number): Promise<void> {
  const client = await pool.connect()
  try {
    await client.query('BEGIN')
    await client.query("UPDATE deals SET stage = 'won' WHERE id = $1", [id])
    await publish({ tenant: 'acme', type: 'deal.won', data: { id } }, { transaction: client })
    await client.query('COMMIT')
  } catch (error) {
    await client.query('ROLLBACK')
    throw error
  } finally {
    client.release()
  }
}
