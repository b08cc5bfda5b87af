import type { AuditRow, JobRow } from '../schema/tables.ts'
import type { Page, TenantPageQuery } from './pagination.ts'

export interface JobStep {
  /** Ids for new deliveries. Their count also limits the number of events that a replay reads. */
  deliveryIds: string[]
  /** The maximum number of deliveries to queue. */
  size: number
  /** The step does nothing while this delivery is pending without an attempt. */
  waitForDeliveryId: string | null
  now: number
}

export interface JobQuery extends TenantPageQuery {
  endpoint_id?: string | undefined
}

/** Recover and replay jobs. */
export interface JobStore {
  /** Returns false if the endpoint already has `maxRunningJobs`. */
  createJob(job: JobRow, maxRunningJobs: number, audit?: AuditRow): Promise<boolean>
  getJob(id: string): Promise<JobRow | undefined>
  listRunningJobs(): Promise<JobRow[]>
  /** Has no effect on a job that is not running. */
  cancelJob(id: string, now: number): Promise<void>
  /**
   * Runs one step and stores the job's progress in the same transaction. Returns the ids of the queued deliveries,
   * or null if the job must wait or is no longer running.
   */
  advanceJob(job: JobRow, step: JobStep): Promise<string[] | null>
}

export interface JobReader {
  listJobs(query: JobQuery): Promise<Page<JobRow>>
}
