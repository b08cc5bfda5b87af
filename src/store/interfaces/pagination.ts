export interface PageQuery {
  limit: number
  /** The `nextCursor` of the previous page. */
  cursor?: string | undefined
}

export interface TenantPageQuery extends PageQuery {
  /** If undefined, the page covers all tenants. */
  tenant?: string | undefined
}

/** A range of creation times: `since` is inclusive and `until` is exclusive. */
export interface TimeRange {
  since?: number | undefined
  until?: number | undefined
}

/** Rows are ordered newest first, unless the method that returns them says otherwise. */
export interface Page<Row> {
  rows: Row[]
  /** Null on the last page. */
  nextCursor: string | null
}
