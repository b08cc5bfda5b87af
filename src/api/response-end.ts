import type { ServerResponse } from 'node:http'

/**
 * Calls `callback` once, when `response` has been sent or the client has disconnected. The `close` event is not
 * enough: it may have fired already, and it never fires for a pipelined response that has no socket yet.
 */
export function onResponseEnd(response: ServerResponse, callback: () => void): void {
  const { socket } = response.req
  let hasEnded = false
  const handleEnd = (): void => {
    if (hasEnded) return
    hasEnded = true
    socket.off('close', handleEnd)
    callback()
  }
  response.once('close', handleEnd)
  if (response.destroyed || socket.destroyed) handleEnd()
  else if (!response.socket) socket.once('close', handleEnd)
}
