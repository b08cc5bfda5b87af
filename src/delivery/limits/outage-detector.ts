/** At a failure rate of 5%, a run of this length begins once in three million attempts. */
const MIN_FAILURE_COUNT = 5

/** Distinguishes an outage from occasional failures, by the results of one endpoint on this node. */
export class OutageDetector {
  #consecutiveFailureCount = 0

  recordSuccess(): void {
    this.#consecutiveFailureCount = 0
  }

  /**
   * Returns whether the failure is part of an outage. Failures often return sooner than successes, so the run must
   * also exceed `inFlightCount`, the attempts whose results are not known yet.
   */
  recordFailure(inFlightCount: number): boolean {
    return ++this.#consecutiveFailureCount >= MIN_FAILURE_COUNT + inFlightCount
  }
}
