const HEAD_END = Buffer.from('\r\n\r\n')
const LAST_CHUNK = Buffer.from('\r\n0\r\n\r\n')
const CONTENT_LENGTH = /\r\ncontent-length: *(\d+)/i
const CHUNKED = /\r\ntransfer-encoding: *chunked/i

/** Returns the end offset of the message, or undefined if its last chunk has not been received. */
function findMessageEnd(head: string, bytes: Buffer, bodyStart: number): number | undefined {
  const contentLengthMatch = CONTENT_LENGTH.exec(head)
  if (contentLengthMatch) return bodyStart + Number(contentLengthMatch[1])
  if (!CHUNKED.test(head)) return bodyStart
  const lastChunkOffset = bytes.indexOf(LAST_CHUNK, bodyStart - 2)
  return lastChunkOffset < 0 ? undefined : lastChunkOffset + LAST_CHUNK.length
}

/**
 * Splits a socket's bytes into HTTP/1.1 messages. It parses no further, since it shares the CPU with the
 * measured processes. A chunked body keeps its framing.
 */
export function createHttpParser(onMessage: (head: string, body: Buffer) => void): (chunk: Buffer) => void {
  let bufferedChunks: Buffer[] = []
  let missingBytes = 0
  return (chunk) => {
    bufferedChunks.push(chunk)
    missingBytes -= chunk.length
    if (missingBytes > 0) return
    let bytes = bufferedChunks.length === 1 ? chunk : Buffer.concat(bufferedChunks)
    while (bytes.length > 0) {
      const headEnd = bytes.indexOf(HEAD_END)
      if (headEnd < 0) break
      const head = bytes.toString('latin1', 0, headEnd)
      const bodyStart = headEnd + HEAD_END.length
      const end = findMessageEnd(head, bytes, bodyStart)
      if (end === undefined) break
      missingBytes = end - bytes.length
      if (missingBytes > 0) break
      onMessage(head, bytes.subarray(bodyStart, end))
      bytes = bytes.subarray(end)
    }
    bufferedChunks = bytes.length > 0 ? [bytes] : []
  }
}
