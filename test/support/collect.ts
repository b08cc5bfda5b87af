export async function collectItems<Item>(items: AsyncIterable<Item>): Promise<Item[]> {
  const collectedItems: Item[] = []
  for await (const item of items) collectedItems.push(item)
  return collectedItems
}
