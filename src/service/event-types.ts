import { EVENT_TYPE_PATTERN } from '../domain/event-input.ts'
import {
  compileEventSchema,
  createViolationProblem,
  type DataValidator,
  INFINITE_REF_VIOLATION,
  validateWithTimeout,
} from '../domain/event-schema.ts'
import { Problem } from '../domain/problem.ts'
import { RawJson } from '../lib/raw-json.ts'
import { formatTime } from '../lib/time-format.ts'
import type { EventTypeRow } from '../store/index.ts'
import { createAuditEntry } from './audit.ts'
import { type List, type PageInput, parsePageQuery, toList } from './pagination.ts'
import type { CallContext } from './service.ts'

interface EventTypeView {
  name: string
  description: string | null
  schema: RawJson
  example: RawJson
  schema_text: string | null
  example_text: string | null
  updated_at: string
}

/** `schema` and `example` are JSON text. */
export interface EventTypeInput {
  description?: string | null | undefined
  schema?: Buffer | undefined
  example?: Buffer | undefined
}

function toEventTypeView({ name, description, schema, example, updated_at }: EventTypeRow): EventTypeView {
  return {
    name,
    description,
    schema: new RawJson(schema ?? 'null'),
    example: new RawJson(example ?? 'null'),
    schema_text: schema,
    example_text: example,
    updated_at: formatTime(updated_at),
  }
}

function compileSchemaText(schema: string): DataValidator {
  if (!schema.startsWith('{')) throw new Problem('wrong_type', { field: 'schema', types: ['object'] })
  const validator = compileEventSchema(JSON.parse(schema))
  // An infinitely recursive $ref compiles, and fails only when the validator runs.
  if (validateWithTimeout(validator, '{}') === INFINITE_REF_VIOLATION)
    throw new Problem('schema_recursive_ref', { field: 'schema' })
  return validator
}

export async function putEventType(
  call: CallContext,
  name: string,
  input: EventTypeInput,
): Promise<EventTypeView> {
  const { store, cacheInvalidator, clock } = call.service
  const [schema = null, example = null] = [input.schema, input.example].map((bytes) =>
    String(bytes) === 'null' ? null : bytes?.toString(),
  )
  const validator = schema === null ? null : compileSchemaText(schema)
  const violation = example !== null && validator && validateWithTimeout(validator, example)
  if (violation) throw createViolationProblem(violation, violation.path.replace('data', 'example'), name)

  const row = { name, description: input.description ?? null, schema, example, updated_at: clock.now() }
  const auditEntry = createAuditEntry(call, 'event_type.saved', { id: name, tenant: null }, input)
  await cacheInvalidator.invalidateAfter('event_types', store.putEventType(row, auditEntry))
  return toEventTypeView(row)
}

export async function getEventType({ service }: CallContext, name: string): Promise<EventTypeView> {
  const row = await service.store.getEventType(name)
  if (!row) throw new Problem('resource_not_found', { resource: 'event_type' })
  return toEventTypeView(row)
}

export async function listEventTypes(
  { service }: CallContext,
  query: PageInput,
): Promise<List<EventTypeView>> {
  return toList(
    await service.store.reader.listEventTypes(parsePageQuery(query, EVENT_TYPE_PATTERN)),
    toEventTypeView,
  )
}

export async function deleteEventType(call: CallContext, name: string): Promise<void> {
  const { store, cacheInvalidator } = call.service
  const auditEntry = createAuditEntry(call, 'event_type.deleted', { id: name, tenant: null })
  if (!(await cacheInvalidator.invalidateAfter('event_types', store.deleteEventType(name, auditEntry))))
    throw new Problem('resource_not_found', { resource: 'event_type' })
}
