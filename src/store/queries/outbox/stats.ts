import { getIdTime } from '../../../domain/ids.ts'
import type { Engine } from '../../engine.ts'
import type { OutboxStats } from '../../interfaces/outbox.ts'

export async function getOutboxStats({ db }: Engine, now: number): Promise<OutboxStats> {
  const { firstEventId, refusalCount } = await db
    .selectNoFrom([
      db.selectFrom('outbox').select('id').orderBy('position').limit(1).as('firstEventId'),
      db
        .selectFrom('refusals')
        .select(({ fn }) => fn.countAll<number>().as('count'))
        .as('refusalCount'),
    ])
    .executeTakeFirstOrThrow()
  return {
    oldestAgeMs: firstEventId === null ? 0 : Math.max(now - getIdTime(firstEventId), 0),
    refusalCount: refusalCount ?? 0,
  }
}
