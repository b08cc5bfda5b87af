export interface Page<Item> {
  data: Item[]
  next_cursor: string | null
}

/** A lazy paginated list. Iteration yields the items of all pages, and fetches each page on demand. */
export class List<Item> implements AsyncIterable<Item> {
  /** Fetches the first page, or the page that `cursor` (a `next_cursor`) identifies. */
  readonly page: (cursor?: string | null) => Promise<Page<Item>>

  constructor(fetchPage: List<Item>['page']) {
    this.page = fetchPage
  }

  async *pages(): AsyncGenerator<Page<Item>> {
    let cursor: string | null = null
    do {
      const page: Page<Item> = await this.page(cursor)
      yield page
      cursor = page.next_cursor
    } while (cursor)
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Item> {
    for await (const page of this.pages()) yield* page.data
  }
}
