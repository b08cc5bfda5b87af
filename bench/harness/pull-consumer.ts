import type { Api } from '../senders/api.ts'
import type { Workload } from './workload.ts'

/** Pulls and acknowledges the workload's deliveries until `trial` settles. */
export async function runWithPullConsumer<Result>(
  api: Api,
  workload: Workload,
  trial: Promise<Result>,
): Promise<Result> {
  let isActive = true
  async function consumeDeliveries(id: string): Promise<void> {
    const path = `/v1/webhook_endpoints/${id}`
    while (isActive) {
      const { data } = await api.request<{ data: { delivery_id: string; body: string }[] }>(
        'POST',
        `${path}/pull`,
        {
          limit: 100,
          wait_seconds: 1,
        },
      )
      for (const { body } of data) workload.receivers.tracker.recordArrival(Buffer.from(body), 0)
      const delivery_ids = data.map(({ delivery_id }) => delivery_id)
      if (data.length > 0) await api.request('POST', `${path}/ack`, { delivery_ids })
    }
  }
  const trackedTrial = trial.finally(() => {
    isActive = false
  })
  const [result] = await Promise.all([trackedTrial, ...workload.endpointIds.map(consumeDeliveries)])
  return result
}
