import { type UseQueryResult, useQuery } from '@tanstack/react-query'
import type { EventType } from '../api.ts'
import { useSession } from '../session/session.ts'

export function useCatalogue(): UseQueryResult<EventType[]> {
  const { api } = useSession()
  return useQuery({
    queryKey: ['catalogue'],
    staleTime: 60_000,
    async queryFn() {
      const types: EventType[] = []
      for await (const type of api.eventTypes.list({ limit: 100 })) types.push(type)
      return types
    },
  })
}
