import { CompiledQuery, type Kysely } from 'kysely'
import { publish, type Transaction } from 'lacre/outbox'

type Database = Kysely<{ deals: { id: number; stage: string } }>

export function fromKysely(trx: Pick<Database, 'executeQuery'>): Transaction {
  return { query: (text, values) => trx.executeQuery(CompiledQuery.raw(text, values)) }
}

export async function winDeal(db: Database, id: number): Promise<void> {
  await db.transaction().execute(async (trx) => {
    await trx.updateTable('deals').set({ stage: 'won' }).where('id', '=', id).execute()
    await publish({ tenant: 'acme', type: 'deal.won', data: { id } }, { transaction: fromKysely(trx) })
  })
}
