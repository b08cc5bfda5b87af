import { compileEventSchema, type DataValidator } from '../domain/event-schema.ts'
import type { Store } from '../store/index.ts'
import type { CacheInvalidator } from './cache-invalidator.ts'

/** Returns the validator of an event type, or undefined if it has no schema. */
export type GetValidator = (type: string) => DataValidator | undefined

/** Caches the schemas of the event types. Each is compiled on first use. */
export function createSchemaCache(store: Store, invalidator: CacheInvalidator): () => Promise<GetValidator> {
  let cached: Promise<GetValidator> | undefined
  invalidator.onInvalidate((scope) => {
    if (scope === 'event_types') cached = undefined
  })

  async function loadSchemas(): Promise<GetValidator> {
    const rows = await store.listEventSchemas().catch((error) => {
      cached = undefined
      throw error
    })
    const schemas = new Map<string, string | DataValidator>(rows.map(({ name, schema }) => [name, schema]))
    return (type) => {
      const schema = schemas.get(type)
      if (typeof schema !== 'string') return schema
      // The schema was validated when it was saved.
      const validator = compileEventSchema(JSON.parse(schema), { validateSchema: false })
      schemas.set(type, validator)
      return validator
    }
  }

  return () => {
    cached ??= loadSchemas()
    return cached
  }
}
