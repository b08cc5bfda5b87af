import { createSocket } from 'node:dgram'
import { once } from 'node:events'
import ipaddr from 'ipaddr.js'
import { onTestFinished } from 'vitest'

export type DnsResponse = string[] | keyof typeof RESPONSE_CODES

const RESPONSE_CODES = { failure: 2, unknown: 3, refused: 5 }
const HEADER_BYTES = 12

function encodeRecord(address: string, type: number): Buffer {
  const bytes = ipaddr.parse(address).toByteArray()
  // The name is a pointer to the question. The TTL is 0, so any caching is done by the resolver under test.
  return Buffer.from([0xc0, HEADER_BYTES, 0, type, 0, 1, 0, 0, 0, 0, 0, bytes.length, ...bytes])
}

/** A DNS server on loopback for A and AAAA queries (RFC 1035, section 4.1). */
export async function startDnsServer(
  getResponse: (name: string, family: 4 | 6) => DnsResponse | Promise<DnsResponse>,
) {
  const queriedNames: string[] = []
  const socket = createSocket('udp4')
  let isOpen = true
  socket.on('message', async (query, remote) => {
    const labels: string[] = []
    let offset = HEADER_BYTES
    for (; query[offset] > 0; offset += query[offset] + 1)
      labels.push(query.toString('latin1', offset + 1, offset + 1 + query[offset]))
    const [name, type] = [labels.join('.').toLowerCase(), query.readUInt16BE(offset + 1)]
    const family = type === 1 ? 4 : 6
    if (family === 4 && queriedNames.at(-1) !== name) queriedNames.push(name)

    const response = await getResponse(name, family)
    const addresses =
      typeof response === 'string'
        ? []
        : response.filter((address) => address.includes(':') === (family === 6))
    const code = typeof response === 'string' ? RESPONSE_CODES[response] : 0
    const header = Buffer.from([query[0], query[1], 0x81, 0x80 | code, 0, 1, 0, addresses.length, 0, 0, 0, 0])
    const parts = [
      header,
      query.subarray(HEADER_BYTES, offset + 5),
      ...addresses.map((address) => encodeRecord(address, type)),
    ]
    if (isOpen) socket.send(parts, remote.port, remote.address)
  })
  await once(socket.bind(0, '127.0.0.1'), 'listening')
  socket.setRecvBufferSize(1 << 20)
  onTestFinished(() => {
    isOpen = false
    socket.close()
  })
  return { address: `127.0.0.1:${socket.address().port}`, queriedNames }
}
