import { getCauseMessage, StartError } from '../../lib/errors.ts'
import { ActiveCallTracker } from '../active-call-tracker.ts'
import { bindQueries } from '../bind-queries.ts'
import { withLeaseBatches } from '../lease-batches/with-lease-batches.ts'
import type * as primaryQueries from '../queries/primary.ts'
import type * as readerQueries from '../queries/reader.ts'
import type { SchemaVersions } from '../schema/migrate.ts'
import type { Store } from '../store.ts'
import type { ThreadOptions } from './protocol.ts'
import { RestartingThread } from './restarting-thread.ts'

export async function openSqlite(options: Omit<ThreadOptions, 'access'>): Promise<Store> {
  const writer = new RestartingThread({ ...options, access: 'write' })
  const reader = new RestartingThread({ ...options, access: 'read', holdsServerLock: false })
  const { opened } = await writer.getThread().catch((error) => {
    throw error instanceof StartError
      ? error
      : new StartError(`Cannot open ${options.databasePath}: ${getCauseMessage(error).split('\n')[0]}`)
  })
  const { schema, queryNames } = await opened

  const tracker = new ActiveCallTracker()
  return withLeaseBatches({
    capabilities: { outbox: false },
    ...bindQueries<typeof primaryQueries>(
      queryNames.primary,
      tracker.trackCalls((name, args) => writer.runQuery(name, args)),
    ),
    reader: bindQueries<typeof readerQueries>(
      queryNames.reader,
      tracker.trackCalls((name, args) => reader.runQuery(name, args)),
    ),
    cluster: null,
    schema: schema as SchemaVersions,
    close: () =>
      tracker.close(async () => {
        await reader.close()
        await writer.close()
      }),
  })
}
