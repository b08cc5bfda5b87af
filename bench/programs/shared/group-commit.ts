import type { Delivery } from './service.ts'

type Enqueue = (deliveries: Delivery[]) => Promise<unknown>

/** A request with this many deliveries is written separately. */
const MIN_UNGROUPED_DELIVERIES = 50

/** Requests that arrive during a write share the next write. Each resolves when its write has completed. */
export function createGroupCommitter(writeBatch: Enqueue): Enqueue {
  if (process.env.UNGROUPED === 'true') return writeBatch
  let previousWrite: Promise<unknown> = Promise.resolve()
  let openGroup: { deliveries: Delivery[]; writeResult: Promise<unknown> } | undefined
  return (deliveries) => {
    if (deliveries.length >= MIN_UNGROUPED_DELIVERIES) return writeBatch(deliveries)
    if (!openGroup) {
      const group: Delivery[] = []
      const writeResult = previousWrite.then(() => {
        openGroup = undefined
        return writeBatch(group)
      })
      previousWrite = writeResult.catch(() => {})
      openGroup = { deliveries: group, writeResult }
    }
    openGroup.deliveries.push(...deliveries)
    return openGroup.writeResult
  }
}
