import { LIMITS } from '../../domain/limits.ts'

const NEWLINE = 0x0a

export interface Line {
  /** One-based. */
  number: number
  bytes: Buffer
}

export class InvalidLineError extends Error {
  readonly lineNumber: number

  constructor(lineNumber: number, detail: string) {
    super(`line ${lineNumber}: ${detail}`)
    this.lineNumber = lineNumber
  }
}

/** Yields the complete lines of each chunk. They stay bytes, because decoding could alter them. */
export async function* splitLines(chunks: AsyncIterable<Buffer>): AsyncGenerator<Line[]> {
  let lineNumber = 1
  let partialChunks: Buffer[] = []
  let partialBytes = 0
  for await (const chunk of chunks) {
    const lines: Line[] = []
    let startOffset = 0
    let endOffset = chunk.indexOf(NEWLINE)
    while (endOffset >= 0) {
      const segment = chunk.subarray(startOffset, endOffset)
      lines.push({
        number: lineNumber++,
        bytes: partialBytes > 0 ? Buffer.concat([...partialChunks, segment]) : segment,
      })
      partialChunks = []
      partialBytes = 0
      startOffset = endOffset + 1
      endOffset = chunk.indexOf(NEWLINE, startOffset)
    }
    yield lines
    partialChunks.push(chunk.subarray(startOffset))
    partialBytes += chunk.length - startOffset
    if (partialBytes > LIMITS.batchBytes)
      throw new InvalidLineError(lineNumber, `The line exceeds the limit of ${LIMITS.batchBytes} bytes.`)
  }
  yield [{ number: lineNumber, bytes: Buffer.concat(partialChunks) }]
}
