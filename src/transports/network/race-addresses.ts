import type { Socket } from 'node:net'
import type { Clock } from '../../lib/clock.ts'
import { toNetworkError } from './network-error.ts'

/** The "Connection Attempt Delay" that RFC 8305 recommends. */
const NEXT_ADDRESS_DELAY_MS = 250
/** Bounds the file descriptors that a name with many unresponsive addresses can use. */
const MAX_PENDING_SOCKETS = 4

export type ConnectToAddress = (address: string, signal: AbortSignal) => Promise<Socket>

/**
 * Resolves to the first socket that connects. Each address is dialled after a failure or a short delay, while
 * earlier ones remain pending. Node's `autoSelectFamily` aborts those instead, so a slow address never connects.
 */
export function raceAddresses(
  addresses: string[],
  connectToAddress: ConnectToAddress,
  clock: Clock,
  signal: AbortSignal,
): Promise<Socket> {
  return new Promise((resolve, reject) => {
    const remainingAddresses = [...new Set(addresses)]
    const pendingControllers = new Set<AbortController>()
    let cancelTimer = (): void => {}
    let reportedError: unknown

    function abortSocket(controller: AbortController): void {
      pendingControllers.delete(controller)
      controller.abort()
    }

    function stopRace(): void {
      cancelTimer()
      signal.removeEventListener('abort', failRace)
      for (const controller of pendingControllers) abortSocket(controller)
    }

    function failRace(): void {
      stopRace()
      reject(signal.reason ?? reportedError)
    }

    function dialNextAddress(): void {
      cancelTimer()
      const address = remainingAddresses.shift()
      if (address === undefined) {
        if (pendingControllers.size === 0) failRace()
        return
      }
      // The oldest socket is exempt, so that it has the whole timeout if every address is slow.
      if (pendingControllers.size === MAX_PENDING_SOCKETS)
        abortSocket([...pendingControllers][1] as AbortController)
      const controller = new AbortController()
      pendingControllers.add(controller)
      if (remainingAddresses.length > 0) cancelTimer = clock.setTimer(NEXT_ADDRESS_DELAY_MS, dialNextAddress)
      connectToAddress(address, controller.signal).then(
        (socket) => {
          if (!pendingControllers.delete(controller)) return void socket.on('error', () => {}).destroy()
          stopRace()
          resolve(socket)
        },
        (error) => {
          if (!pendingControllers.delete(controller)) return
          // An address that could not be dialled may be healthy, so the receiver is not at fault.
          if (!reportedError || toNetworkError(error).reason === 'file_descriptor_limit')
            reportedError = error
          dialNextAddress()
        },
      )
    }

    signal.throwIfAborted()
    signal.addEventListener('abort', failRace)
    dialNextAddress()
  })
}
