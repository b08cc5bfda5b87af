import { once } from 'node:events'
import { type AddressInfo, connect, createServer, type Socket } from 'node:net'
import { onTestFinished } from 'vitest'

/** Starts a TCP proxy between a node and its database, for injecting network faults. */
export async function startRelay(databaseUrl: string) {
  const targetUrl = new URL(databaseUrl)
  const sockets = new Set<Socket>()
  let isSilent = false

  function trackSocket(socket: Socket) {
    sockets.add(socket)
    return socket.on('error', () => {}).on('close', () => sockets.delete(socket))
  }
  // Half-open, since an unresponsive host does not reply to a FIN either.
  const server = createServer({ allowHalfOpen: true }, (clientSocket) => {
    trackSocket(clientSocket)
    if (isSilent) return
    const databaseSocket = trackSocket(connect(Number(targetUrl.port), '127.0.0.1'))
    clientSocket.pipe(databaseSocket).pipe(clientSocket)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const { port } = server.address() as AddressInfo

  function refuseConnections() {
    server.close()
    for (const socket of sockets) socket.destroy()
  }
  onTestFinished(refuseConnections)
  return {
    url: Object.assign(new URL(databaseUrl), { port }).href,
    refuseConnections,
    /** Drops all further traffic on existing connections, and on those that are opened before the relay is restored. */
    dropTraffic() {
      isSilent = true
      for (const socket of sockets) socket.unpipe()
    },
    async restoreTraffic() {
      isSilent = false
      if (!server.listening) await once(server.listen(port, '127.0.0.1'), 'listening')
    },
  }
}
