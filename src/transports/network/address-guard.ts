import { isIP } from 'node:net'
import { Problem } from '../../domain/problem.ts'
import { type Clock, SECOND } from '../../lib/clock.ts'
import { getErrorCode } from '../../lib/errors.ts'
import type { AddressPolicy, AddressRejection, Origin } from './address-policy.ts'
import { createFileDescriptorError, isFileDescriptorLimit, NetworkError } from './network-error.ts'
import type { Resolver } from './resolver.ts'

const SAVE_LOOKUP_TIMEOUT_MS = 3 * SECOND

/** Applies the address policy to host names: when a URL is saved, and again for every connection. */
export class AddressGuard {
  readonly #policy: AddressPolicy
  readonly #resolveHost: Resolver
  readonly #clock: Clock

  constructor(policy: AddressPolicy, resolveHost: Resolver, clock: Clock) {
    this.#policy = policy
    this.#resolveHost = resolveHost
    this.#clock = clock
  }

  /**
   * The reason to reject a URL with `origin` when it is saved, or null. An unresolvable host name is
   * accepted.
   */
  async getSaveRejection(origin: Origin): Promise<AddressRejection | null> {
    let cancelTimer = (): void => {}
    const timeout = new Promise<string[]>((resolve) => {
      cancelTimer = this.#clock.setTimer(SAVE_LOOKUP_TIMEOUT_MS, () => resolve([]))
    })
    const addresses = await Promise.race([this.#lookUpAddresses(origin).catch(() => []), timeout]).finally(
      cancelTimer,
    )
    const hasAllowedAddress = addresses.some((address) => !this.#policy.getRejection(origin, address))
    return hasAllowedAddress ? null : this.#policy.getRejection(origin, addresses[0])
  }

  /**
   * Returns at least one address, or throws a `NetworkError`. The caller must connect to these addresses and
   * not to the host name, to prevent DNS rebinding.
   */
  async resolveAllowedAddresses(origin: Origin): Promise<string[]> {
    const addresses = await this.#lookUpAddresses(origin).catch((error) => {
      if (getErrorCode(error) === 'ENOTFOUND') return []
      if (isFileDescriptorLimit(error)) throw createFileDescriptorError()
      throw new NetworkError(
        'dns_lookup_failed',
        `The lookup of ${origin.host} failed (${getErrorCode(error) || 'no response'}).`,
      )
    })
    if (addresses.length === 0)
      throw new NetworkError('dns_not_found', `The name ${origin.host} was not found in DNS.`)
    const allowedAddresses = addresses.filter((address) => !this.#policy.getRejection(origin, address))
    if (allowedAddresses.length > 0) return allowedAddresses
    const rejection = this.#policy.getRejection(origin, addresses[0]) as AddressRejection
    const { message } = new Problem(rejection, { host: origin.host })
    throw new NetworkError(rejection === 'https_required' ? rejection : 'address_not_public', message)
  }

  async #lookUpAddresses({ host, isAbsoluteName }: Origin): Promise<string[]> {
    if (isIP(host)) return [host]
    // RFC 6761: these names always resolve to loopback.
    return host === 'localhost' || host.endsWith('.localhost')
      ? ['127.0.0.1', '::1']
      : this.#resolveHost(host, isAbsoluteName)
  }
}
