/** Calls `task` sequentially for `seconds`, and returns the mean duration of a call. */
export async function timeCalls(runTask: () => unknown, seconds: number): Promise<{ microseconds: number }> {
  const startedAt = performance.now()
  let callCount = 0
  do {
    const result = runTask()
    // Awaiting a synchronous result would add a microtask to its time.
    if (result instanceof Promise) await result
    callCount++
  } while (performance.now() - startedAt < seconds * 1000)
  return { microseconds: ((performance.now() - startedAt) * 1000) / callCount }
}
