import type { Socket } from 'node:net'
import { getErrorCode } from '../../lib/errors.ts'

const PEER_CLOSED_CODES = ['EPIPE', 'ECONNRESET']

/**
 * A receiver that responds and closes before it has read the request makes the write fail. Node would then
 * destroy `socket` with the response still unread in the kernel's buffer. This calls `onPeerClosed` instead, and
 * the socket closes when reading reaches the end of the stream.
 */
export function suppressWriteErrors(socket: Socket, onPeerClosed: () => void): void {
  const { _write: write, _writev: writev } = socket
  // A stream has at most one write in progress.
  let pendingCallback: (error?: Error | null) => void
  function completeWrite(error?: Error | null): void {
    if (error && PEER_CLOSED_CODES.includes(getErrorCode(error))) onPeerClosed()
    else pendingCallback(error)
  }
  socket._write = (chunk, encoding, callback) => {
    pendingCallback = callback
    write.call(socket, chunk, encoding, completeWrite)
  }
  socket._writev = (chunks, callback) => {
    pendingCallback = callback
    writev?.call(socket, chunks, completeWrite)
  }
}
