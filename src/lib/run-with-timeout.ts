import { type Context, createContext, Script } from 'node:vm'
import { getErrorCode } from './errors.ts'

// Only the `timeout` of a vm script can interrupt a running regular expression.
const CALLBACK_SCRIPT = new Script('callback()')
let context: Context | undefined

function runOnceWithTimeout(timeoutMs: number, callback: () => void): boolean {
  context ??= createContext()
  context.callback = callback
  try {
    CALLBACK_SCRIPT.runInContext(context, { timeout: Math.ceil(timeoutMs) })
    return true
  } catch (error) {
    if (getErrorCode(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return false
    throw error
  } finally {
    context.callback = undefined
  }
}

/**
 * Runs the synchronous `callback`, and returns whether it finished within `timeoutMs`. It may be interrupted
 * at any point, and then called again.
 */
export function runWithTimeout(timeoutMs: number, callback: () => void): boolean {
  for (let currentTimeoutMs = timeoutMs; ; currentTimeoutMs *= 2) {
    const cpuUsageBefore = process.cpuUsage()
    if (runOnceWithTimeout(currentTimeoutMs, callback)) return true
    // On an overloaded or suspended host, the timeout can elapse with little CPU time used. That run is
    // retried.
    const { user, system } = process.cpuUsage(cpuUsageBefore)
    if ((user + system) / 1000 > timeoutMs / 2) return false
  }
}
