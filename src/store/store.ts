import type { EndpointRef } from '../domain/endpoint.ts'
import type { AttemptQueries, AttemptStore } from './interfaces/attempts.ts'
import type { AuditReader } from './interfaces/audit.ts'
import type { CoordinationStore } from './interfaces/coordination.ts'
import type { DeliveryReader, DeliveryStore } from './interfaces/deliveries.ts'
import type { EndpointReader, EndpointStore } from './interfaces/endpoints.ts'
import type { EventTypeReader, EventTypeStore } from './interfaces/event-types.ts'
import type { EventReader, EventStore } from './interfaces/events.ts'
import type { FlowControlStore } from './interfaces/flow-control.ts'
import type { JobReader, JobStore } from './interfaces/jobs.ts'
import type { KeyReader, KeyStore } from './interfaces/keys.ts'
import type { LeaseStore } from './interfaces/leases.ts'
import type { NotificationReader, NotificationStore } from './interfaces/notifications.ts'
import type { OutboxReader, OutboxStore } from './interfaces/outbox.ts'
import type { RetentionStore } from './interfaces/retention.ts'
import type { StatsReader, StatsStore } from './interfaces/stats.ts'
import type { TenantReader, TenantStore } from './interfaces/tenants.ts'
import type { SchemaVersions } from './schema/migrate.ts'

// To add a query, declare it in interfaces/, implement it in queries/, and export it from queries/primary.ts or
// queries/reader.ts. Arguments and results must be plain data, since SQLite runs queries in a worker thread.

/** The queries of the primary connection: all writes, and short reads. queries/primary.ts implements them. */
export interface PrimaryQueries
  extends AttemptQueries,
    CoordinationStore,
    DeliveryStore,
    EndpointStore,
    FlowControlStore,
    EventStore,
    EventTypeStore,
    JobStore,
    KeyStore,
    LeaseStore,
    NotificationStore,
    OutboxStore,
    RetentionStore,
    StatsStore,
    TenantStore {}

/** Reads that may be slow, and so never share a connection with the hot path. queries/reader.ts implements them. */
export interface ReaderQueries
  extends AuditReader,
    DeliveryReader,
    EndpointReader,
    EventReader,
    EventTypeReader,
    JobReader,
    KeyReader,
    NotificationReader,
    OutboxReader,
    StatsReader,
    TenantReader {}

/** The features that only some engines have. */
export interface StoreCapabilities {
  /** Applications can publish from their own transactions, through the `outbox` table. */
  outbox: boolean
}

/** Coordinates the nodes that share a database. */
export interface ClusterChannel {
  /** Notifies the other nodes of new work. It is only a hint: polling guarantees progress. */
  broadcast(endpoints: EndpointRef[]): Promise<void>
  listen(onWork: (endpoints: EndpointRef[]) => void): void
  /** Returns the database's clock minus the local clock, in milliseconds. */
  getClockOffset(): Promise<number>
  /** Rejects if the database is read-only, or if a node of a newer version has migrated the schema. */
  assertWritable(): Promise<void>
}

/** What each engine provides. `withLeaseBatches` converts it to a `Store`. */
export interface EngineStore extends PrimaryQueries {
  capabilities: StoreCapabilities
  reader: ReaderQueries
  /** Null if the engine supports only one node. */
  cluster: ClusterChannel | null
  schema: SchemaVersions
  close(): Promise<void>
}

/** What the rest of Lacre uses. */
export interface Store extends Omit<EngineStore, keyof AttemptQueries>, AttemptStore {}
