export interface RetentionCutoffs {
  /** Applies to notifications, traces, finished jobs, expired portal links and expired locks. */
  cutoffTime: number
  /** Applies to audit entries. If undefined, all are kept. */
  auditCutoffTime?: number
  /** Applies to attempt counts: each bucket width, with the start of the oldest bucket to keep. */
  attemptCountCutoffs: [width: number, start: number][]
}

export interface RetentionStore {
  /**
   * Deletes one batch of the events accepted before `before`, with their deliveries and attempts. An event is kept
   * while one of its deliveries is pending or newer than `before`. Pass '' as the first `afterId`. Returns the next
   * `afterId`, or null when done.
   */
  pruneEvents(cutoffTime: number, afterId: string): Promise<string | null>
  /** Deletes one batch from each of the other tables. Returns false if there was nothing to delete. */
  pruneRecords(cutoffs: RetentionCutoffs): Promise<boolean>
}
