import { MutationCache, QueryCache, QueryClient } from '@tanstack/react-query'
import { isApiError } from '../api.ts'

/** Polling is paused while the tab is hidden. */
export const FAST_POLL_MS = 2000
export const SLOW_POLL_MS = 10_000

export function isSignedOut(error: unknown): boolean {
  return isApiError(error, 'unauthorized', 'link_expired')
}

/** `onSessionError` receives authentication and connection errors, and null when a query succeeds. */
export function createQueryClient(onSessionError: (error: Error | null) => void): QueryClient {
  const client: QueryClient = new QueryClient({
    defaultOptions: {
      queries: {
        retry: false,
        networkMode: 'always',
        refetchInterval: ({ state: { error } }) =>
          isApiError(error) && error.transient ? FAST_POLL_MS : false,
      },
      // Results are not cached, since a response may contain a secret.
      mutations: { networkMode: 'always', gcTime: 0 },
    },
    queryCache: new QueryCache({
      onSuccess: () => onSessionError(null),
      onError(error) {
        if (isSignedOut(error) || isApiError(error, 'connection_failed', 'timeout', 'unexpected_response'))
          onSessionError(error)
      },
    }),
    mutationCache: new MutationCache({
      onSuccess(_result, _input, _context, { meta }) {
        // Refetching a deleted resource before the navigation would return 404.
        void client.invalidateQueries({ refetchType: meta?.navigatesAway ? 'none' : 'active' })
      },
    }),
  })
  return client
}

/** Returns a `refetchInterval` that stops polling after a non-transient error. */
export function createRefetchInterval(
  intervalMs: number,
): (query: { state: { error: Error | null } }) => number | false {
  return ({ state: { error } }) => (isApiError(error) && !error.transient ? false : intervalMs)
}
