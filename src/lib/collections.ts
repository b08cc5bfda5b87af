export function splitIntoChunks<Item>(items: readonly Item[], chunkSize: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / chunkSize) }, (_, index) =>
    items.slice(index * chunkSize, (index + 1) * chunkSize),
  )
}

/** The number of leading items that satisfy `predicate`. */
export function countWhile<Item>(
  items: readonly Item[],
  predicate: (item: Item, index: number) => boolean,
): number {
  const firstMismatchIndex = items.findIndex((item, index) => !predicate(item, index))
  return firstMismatchIndex < 0 ? items.length : firstMismatchIndex
}

export function groupBy<Item, Key>(items: Iterable<Item>, getKey: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>()
  for (const item of items) {
    const key = getKey(item)
    const group = groups.get(key)
    if (group) group.push(item)
    else groups.set(key, [item])
  }
  return groups
}
