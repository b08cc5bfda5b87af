import { setTimeout as delay } from 'node:timers/promises'
import type { Command } from 'commander'
import type { ApiClient } from '../sdk/api/client.ts'
import type { Job } from '../sdk/api/types.ts'
import {
  type ApiFlags,
  addListCommand,
  createClient,
  createCommandGroup,
  createInterruptSignal,
  EXIT_CODES,
  setApiAction,
} from './api-command.ts'
import { type Columns, type ListFlags, printList, printMessage, printRecord } from './output.ts'
import { startProgress } from './progress.ts'

const POLL_INTERVAL_MS = 300
/** Enough retries to span a server restart, which the job survives. */
const MAX_RETRIES = 10

const COLUMNS: Columns<Job> = {
  ID: ({ id }) => id,
  KIND: ({ kind }) => kind,
  ENDPOINT: ({ endpoint_id }) => endpoint_id,
  STATUS: ({ status }) => status,
  PROCESSED: ({ processed, total }) => `${processed}/${total}`,
  QUEUED: ({ queued }) => queued,
}

/** Shows a job's progress until it ends. */
export async function watchJob(client: ApiClient, initialJob: Job, flags: ApiFlags): Promise<void> {
  const signal = createInterruptSignal()
  let job = initialJob
  printMessage(`Watching ${job.id}. The job continues on the server if you stop this command.`)
  const progress = startProgress(job.total)
  try {
    while (job.status === 'running') {
      progress.update(job.processed, `${job.processed}/${job.total}, ${job.queued} queued`)
      await delay(POLL_INTERVAL_MS, undefined, { signal })
      job = await client.jobs.get(job.id, { signal, maxRetries: MAX_RETRIES })
    }
  } catch (error) {
    if (!signal.aborted) throw error
  } finally {
    progress.stop()
  }
  await printRecord(job, flags)
  if (job.status !== 'done') process.exitCode = signal.aborted ? EXIT_CODES.interrupted : EXIT_CODES.failed
}

export const command: Command = createCommandGroup(
  'jobs',
  'Watch and cancel recover and replay jobs.',
  'lacre jobs list --endpoint whe_...',
  'lacre jobs watch job_...',
)

setApiAction(
  addListCommand(command, 'List jobs, newest first.')
    .option('--tenant <id>', 'filter by tenant')
    .option('--endpoint <id>', 'filter by endpoint'),
  ({ tenant, endpoint, ...flags }: ApiFlags & ListFlags & { tenant?: string; endpoint?: string }) =>
    printList(
      (page) => createClient(flags).jobs.list({ tenant, endpoint_id: endpoint, ...page }),
      COLUMNS,
      flags,
    ),
)

setApiAction(
  command.command('watch <id>').description("Show a job's progress until it ends."),
  async (id: string, flags: ApiFlags) => {
    const client = createClient(flags)
    await watchJob(client, await client.jobs.get(id), flags)
  },
)

setApiAction(
  command
    .command('cancel <id>')
    .description('Cancel a job. The deliveries that it has queued are still sent.'),
  async (id: string, flags: ApiFlags) => printRecord(await createClient(flags).jobs.cancel(id), flags),
)
