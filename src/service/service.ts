import type { NodeContext } from '../delivery/context.ts'
import type { Dispatcher } from '../delivery/dispatcher.ts'
import type { Caller } from '../domain/access.ts'
import type { Publisher } from '../publish/publisher.ts'
import type { Settings } from '../settings/table.ts'
import type { AddressGuard } from '../transports/network/address-guard.ts'
import type { Authenticator } from './authenticator.ts'

/** The dependencies of the use cases. */
export interface Service extends NodeContext {
  settings: Settings & NodeContext['settings']
  version: string
  publisher: Publisher
  dispatcher: Dispatcher
  guard: AddressGuard
  authenticator: Authenticator
  /** The number of test requests in flight, by tenant. */
  activeTestCounts: Map<string, number>
  /** Aborted when the node starts to shut down. */
  shutdownSignal: AbortSignal
}

/** The first parameter of every use case. */
export interface CallContext {
  service: Service
  caller: Caller
  /**
   * Rejects if the caller's key has been deleted or has expired. A use case calls it after any wait whose
   * duration the client controls. Absent for a caller that has no key.
   */
  reauthenticate?(): Promise<unknown>
}
