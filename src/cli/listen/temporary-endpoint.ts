import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { fileURLToPath } from 'node:url'
import { HOUR } from '../../lib/clock.ts'
import { formatTime } from '../../lib/time-format.ts'
import type { ApiClient } from '../../sdk/api/client.ts'
import { isApiError } from '../../sdk/api/errors.ts'
import type { CreatedEndpoint, Endpoint, EndpointCreate } from '../../sdk/api/types.ts'
import { printMessage } from '../output.ts'

const DESCRIPTION_PREFIX = 'Temporary, for lacre listen: '
const ABANDONED_AFTER_MS = HOUR

/** Deletes the temporary endpoints of `tenant` for which `shouldDelete` is true. */
export async function deleteTemporaryEndpoints(
  client: ApiClient,
  tenant: string,
  shouldDelete: (endpoint: Endpoint) => boolean | Promise<boolean>,
): Promise<void> {
  for await (const endpoint of client.endpoints.list({ tenant, limit: 1000 })) {
    if (
      endpoint.kind !== 'pull' ||
      !endpoint.description?.startsWith(DESCRIPTION_PREFIX) ||
      !(await shouldDelete(endpoint))
    )
      continue
    await client.endpoints.delete(endpoint.id).catch((error) => {
      if (!isApiError(error, 'not_found')) throw error
    })
  }
}

/**
 * Deletes endpoints left by a host that lost power or network. Such an endpoint has a delivery that has not
 * been pulled for `ABANDONED_AFTER_MS`.
 */
function deleteAbandonedEndpoints(
  client: ApiClient,
  { tenant, created_at: serverTime }: Endpoint,
): Promise<void> {
  const until = formatTime(Date.parse(serverTime) - ABANDONED_AFTER_MS)
  return deleteTemporaryEndpoints(client, tenant, async ({ id }) => {
    const { data } = await client.deliveries
      .list({ endpoint_id: id, status: 'pending', until, limit: 1 })
      .page()
    return data[0]?.attempt_count === 0
  })
}

/** Creates a pull endpoint for the duration of `callback`. It is deleted even if this process is killed. */
export async function runWithTemporaryEndpoint(
  client: ApiClient,
  baseUrl: string,
  settings: EndpointCreate & { tenant: string },
  callback: (endpoint: CreatedEndpoint) => Promise<void>,
): Promise<void> {
  // Cleanup matches `description`, because a process that dies during creation never receives the id.
  const description = DESCRIPTION_PREFIX + randomUUID()
  const scriptPath = fileURLToPath(new URL('./watchdog.js', import.meta.url))
  const watchdog = spawn(process.execPath, [scriptPath, baseUrl, settings.tenant, description], {
    detached: true,
    windowsHide: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  }).on('error', ({ message }) =>
    printMessage(`warning: a kill -9 would not delete the endpoint: ${message}`),
  )
  watchdog.unref()
  try {
    const endpoint = await client.endpoints.create({ ...settings, kind: 'pull', description })
    await deleteAbandonedEndpoints(client, endpoint)
    await callback(endpoint)
  } finally {
    await deleteTemporaryEndpoints(
      client,
      settings.tenant,
      (endpoint) => endpoint.description === description,
    ).then(
      () => watchdog.kill(),
      (error) => printMessage(`Failed to delete the temporary endpoint: ${error.message}`),
    )
    watchdog.stdin.destroy()
  }
}
