import { eq, sql } from 'drizzle-orm'
import type { NodePgDatabase } from 'drizzle-orm/node-postgres'
import { integer, pgTable, text } from 'drizzle-orm/pg-core'
import { publish, type Transaction } from 'lacre/outbox'

const deals = pgTable('deals', { id: integer().primaryKey(), stage: text() })

export function fromDrizzle(tx: Pick<NodePgDatabase, 'execute'>): Transaction {
  return {
    query(statement, values) {
      const parts = statement.split(/\$\d+/)
      return tx.execute(sql(Object.assign(parts, { raw: parts }), ...values))
    },
  }
}

export async function winDeal(db: NodePgDatabase, id: number): Promise<void> {
  await db.transaction(async (tx) => {
    await tx.update(deals).set({ stage: 'won' }).where(eq(deals.id, id))
    await publish({ tenant: 'acme', type: 'deal.won', data: { id } }, { transaction: fromDrizzle(tx) })
  })
}
