import { type AddressInfo, isIPv6 } from 'node:net'
import { setTimeout as delay } from 'node:timers/promises'
import type { FastifyInstance } from 'fastify'
import { createApp } from '../api/app.ts'
import { getErrorCode, getErrorMessage, StartError } from '../lib/errors.ts'
import type { Service } from '../service/service.ts'
import type { Settings } from '../settings/table.ts'
import { type Dependencies, startService } from './start-service.ts'

/** At shutdown, how long requests may continue after the last attempt is recorded. */
const REQUEST_GRACE_MS = 2000
const IDLE_CHECK_INTERVAL_MS = 10

interface Node {
  service: Service
  app: FastifyInstance
  /** Resolves to the URL that it listens on. */
  listen(): Promise<string>
  close(): Promise<void>
}

async function startListening(app: FastifyInstance, { host, port }: Settings): Promise<string> {
  try {
    // For `localhost`, Fastify would start a server for each further address, which `shutDown` cannot close.
    await app.listen({ host: host === 'localhost' ? '127.0.0.1' : host, port })
  } catch (error) {
    const reason =
      getErrorCode(error) === 'EADDRINUSE'
        ? 'it is in use. Choose another with --port.'
        : getErrorMessage(error)
    throw new StartError(`Cannot listen on port ${port} of ${host}: ${reason}`)
  }
  const reachableHost = { '0.0.0.0': '127.0.0.1', '::': '::1' }[host] ?? host
  return `http://${isIPv6(reachableHost) ? `[${reachableHost}]` : reachableHost}:${(app.server.address() as AddressInfo).port}`
}

/** Starts the service and its HTTP API. */
export async function startNode(settings: Settings, dependencies: Dependencies = {}): Promise<Node> {
  const { service, stop } = await startService(settings, dependencies)
  let app: FastifyInstance
  try {
    app = await createApp(service)
    await app.ready()
  } catch (error) {
    await stop().finally(() => service.store.close())
    throw error
  }

  async function shutDown(): Promise<void> {
    const closed = app.close()
    // A keep-alive connection that is active now would otherwise stay open after its response.
    const idleTimer = setInterval(() => app.server.closeIdleConnections(), IDLE_CHECK_INTERVAL_MS)
    await stop()
    await Promise.race([closed, delay(REQUEST_GRACE_MS, undefined, { ref: false })])
    clearInterval(idleTimer)
    app.server.closeAllConnections()
    await closed
    await service.store.close()
  }

  let closing: Promise<void> | undefined
  return {
    service,
    app,
    listen: () => startListening(app, settings),
    close() {
      closing ??= shutDown()
      return closing
    },
  }
}
