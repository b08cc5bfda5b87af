import { MIB } from '../lib/bytes.ts'

const MAX_GROUP_BYTES = 3 * MIB
const MAX_QUEUED_BYTES = 96 * MIB

export interface QueuedItem {
  /** The tenant whose share of the queue it uses. */
  tenant: string
  /** An estimate of the work of storing it. */
  costBytes: number
  /** The memory that it holds while it is queued. */
  payloadBytes: number
}

interface TenantQueue<Item> {
  items: Item[]
  costBytes: number
}

/**
 * The publish requests that wait for a commit. Tenants share each commit round-robin, so one tenant's backlog
 * neither delays nor displaces another's requests. The requests of one tenant keep their order.
 */
export class CommitQueue<Item extends QueuedItem> {
  /** In round-robin order. A tenant with no queued item has no entry. */
  readonly #queuesByTenant = new Map<string, TenantQueue<Item>>()
  #costBytes = 0
  #payloadBytes = 0

  get isEmpty(): boolean {
    return this.#queuesByTenant.size === 0
  }

  /** Returns false if the queue is full and the item's tenant already has more than an equal share of it. */
  tryEnqueue(item: Item): boolean {
    let queue = this.#queuesByTenant.get(item.tenant)
    const isOverShare = (queue?.costBytes ?? 0) * this.#queuesByTenant.size > MAX_QUEUED_BYTES
    // Memory has a bound of its own, since the shares of very many tenants add up to more than the limit.
    if ((this.#costBytes > MAX_QUEUED_BYTES && isOverShare) || this.#payloadBytes > 2 * MAX_QUEUED_BYTES)
      return false
    if (!queue) {
      queue = { items: [], costBytes: 0 }
      this.#queuesByTenant.set(item.tenant, queue)
    }
    queue.items.push(item)
    this.#addUsage(queue, item, 1)
    return true
  }

  /** Removes the items of the next commit. An item that costs more than a whole group is committed alone. */
  takeGroup(): Item[] {
    const group: Item[] = []
    let freeBytes = MAX_GROUP_BYTES
    // A tenant with items left is added again at the end of the map, which this loop then revisits.
    for (const [tenant, queue] of this.#queuesByTenant) {
      const isOversized = (queue.items[0] as Item).costBytes > MAX_GROUP_BYTES
      // The tenant stays first, so that it starts the next group.
      if (freeBytes <= 0 || (isOversized && group.length > 0)) break
      const quotaBytes = freeBytes / this.#queuesByTenant.size
      let takenBytes = 0
      let itemCount = 0
      for (const item of queue.items) {
        if (itemCount > 0 && takenBytes + item.costBytes > quotaBytes) break
        takenBytes += item.costBytes
        itemCount++
        group.push(item)
        this.#addUsage(queue, item, -1)
      }
      freeBytes -= takenBytes
      queue.items.splice(0, itemCount)
      this.#queuesByTenant.delete(tenant)
      if (queue.items.length > 0) this.#queuesByTenant.set(tenant, queue)
    }
    return group
  }

  takeAll(): Item[] {
    const items = [...this.#queuesByTenant.values()].flatMap((queue) => queue.items)
    this.#queuesByTenant.clear()
    this.#costBytes = 0
    this.#payloadBytes = 0
    return items
  }

  #addUsage(queue: TenantQueue<Item>, { costBytes, payloadBytes }: Item, sign: 1 | -1): void {
    queue.costBytes += sign * costBytes
    this.#costBytes += sign * costBytes
    this.#payloadBytes += sign * payloadBytes
  }
}
