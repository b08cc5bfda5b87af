import { setTimeout as delay } from 'node:timers/promises'
import { type Api, Lacre } from 'lacre/sdk'
import type { Receiver, Route } from './receiver.ts'

const DELIVERY_TIMEOUT_MS = 15_000

function printLine(line: string): void {
  console.log(`   ${line}`)
}

/** Prints the actual results of a delivery, a retry, a secret rotation and a replayed request. */
export async function runWalkthrough(baseUrl: string, apiKey: string, receiver: Receiver): Promise<void> {
  const lacre = new Lacre({ baseUrl, apiKey })
  const url = `${receiver.url}/webhooks`
  const endpoint = await lacre.endpoints.create({ tenant: 'acme', url, retry_schedule: [1] })
  let lastRequest = { body: '', signature: '' }
  let remainingFailures = 0
  const route: Route = {
    secret: endpoint.secret,
    handleRequest(request) {
      lastRequest = request
      return remainingFailures-- > 0 ? [503, 'down for maintenance'] : [200, 'signature verified']
    },
  }
  receiver.routes.set('/webhooks', route)

  async function waitForDelivery(event_id: string): Promise<Api.DeliveryDetail> {
    for (const deadline = Date.now() + DELIVERY_TIMEOUT_MS; Date.now() < deadline; await delay(50)) {
      const [delivery] = (await lacre.deliveries.list({ event_id }).page()).data
      if (delivery && delivery.status !== 'pending') return lacre.deliveries.get(delivery.id)
    }
    throw new Error(`${event_id} was still pending after ${DELIVERY_TIMEOUT_MS} ms.`)
  }

  async function publishAndReport(type: string, data: object): Promise<void> {
    const { id } = await lacre.events.publish({ tenant: 'acme', type, data })
    printLine(`Published ${type} as ${id}.`)
    for (const { number, status_code, error, response_body } of (await waitForDelivery(id)).attempts)
      printLine(`Attempt ${number}: ${status_code ?? error} ${response_body ?? ''}`)
  }

  async function replayRequest(label: string, body: string): Promise<void> {
    const response = await fetch(url, {
      method: 'POST',
      body,
      headers: { 'Lacre-Signature': lastRequest.signature },
    })
    printLine(`${label}: ${response.status} ${await response.text()}`)
  }

  console.log('1. A delivery, verified by the receiver')
  await publishAndReport('deal.won', { amount: 1200 })
  printLine(`Lacre-Signature: ${lastRequest.signature}`)
  printLine(lastRequest.body)

  console.log('\n2. A failure, retried (after a second here, and a minute by default)')
  remainingFailures = 1
  await publishAndReport('deal.lost', { reason: 'price' })

  console.log('\n3. A rotation, with no delivery lost')
  const rotation = await lacre.endpoints.rotateSecret(endpoint.id)
  printLine(
    `The old secret signs too until ${rotation.previous_secret_expires_at}, and the receiver still has it.`,
  )
  await publishAndReport('deal.won', { amount: 3400 })
  printLine(
    `That request had ${lastRequest.signature.match(/v1=/g)?.length} signatures. The receiver now takes the new secret.`,
  )
  route.secret = rotation.secret
  await publishAndReport('deal.won', { amount: 5600 })

  console.log('\n4. A captured request, rejected when it is replayed')
  await replayRequest('With its amount changed', lastRequest.body.replace('"amount":5600', '"amount":9999'))
  receiver.clockOffsetSeconds = 6 * 60
  await replayRequest("Unchanged, with the receiver's clock six minutes ahead", lastRequest.body)

  console.log('\nTo look at the dashboard and the portal: npm run demo -- --stay')
}
