import { once } from 'node:events'
import { onTestFinished } from 'vitest'

/** Listens on loopback until the test ends. Returns a function that sends a request to /webhooks. */
export async function startServer(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  return (init) => fetch(`http://127.0.0.1:${server.address().port}/webhooks`, init)
}
