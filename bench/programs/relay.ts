/** The upper bound: signed POSTs with no storage, either forwarded from the API or generated in a loop. */
import { formatMarker } from '../harness/payload.ts'
import { createService, sendDelivery, startListening } from './shared/service.ts'

interface Burst {
  endpointId: string
  data: string
  firstSequence: number
  eventCount: number
  clients: number
}

const service = createService((deliveries) => Promise.all(deliveries.map(sendDelivery)))

service.post<{ Body: Burst }>(
  '/burst',
  async ({ body: { endpointId, data, firstSequence, eventCount, clients } }) => {
    const [prefix, suffix] = data.split(formatMarker(0))
    let nextSequence = firstSequence
    async function runClient(): Promise<void> {
      while (nextSequence < firstSequence + eventCount) {
        const eventId = formatMarker(nextSequence++)
        await sendDelivery({ endpointId, eventId, body: `${prefix}${eventId}${suffix}` })
      }
    }
    await Promise.all(Array.from({ length: clients }, runClient))
    return {}
  },
)

await startListening(service)
