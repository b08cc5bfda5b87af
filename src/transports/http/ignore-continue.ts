const CONTINUE_STATUS_LINE = Buffer.from('HTTP/1.1 100')
const LAST_DIGIT_OFFSET = CONTINUE_STATUS_LINE.length - 1
const FIRST_DIGIT_OFFSET = LAST_DIGIT_OFFSET - 2
const ASCII_TWO = '2'.charCodeAt(0)

/**
 * Some servers send 100 Continue before every response to a POST, and RFC 9110 requires a client to wait for
 * the final status. undici does so for other 1xx statuses but disconnects on 100, so this rewrites it to 102.
 */
export function rewriteContinueStatus(chunk: Buffer): void {
  // The one-byte comparison avoids allocating a subarray for most chunks.
  if (
    chunk[FIRST_DIGIT_OFFSET] === CONTINUE_STATUS_LINE[FIRST_DIGIT_OFFSET] &&
    chunk.subarray(0, CONTINUE_STATUS_LINE.length).equals(CONTINUE_STATUS_LINE)
  )
    chunk[LAST_DIGIT_OFFSET] = ASCII_TWO
}
