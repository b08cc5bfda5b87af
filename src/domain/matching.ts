import type { EndpointSettings } from './endpoint.ts'

export type Matcher = (type: string, getData: () => unknown) => boolean

function compileTypeMatcher(patterns: string[] | null): (type: string) => boolean {
  if (patterns === null) return () => true
  const exactTypes = new Set(patterns)
  const prefixes = patterns.filter((pattern) => pattern.endsWith('*')).map((pattern) => pattern.slice(0, -1))
  return (type) => exactTypes.has(type) || prefixes.some((prefix) => type.startsWith(prefix))
}

function getValueAtPath(data: unknown, path: string[]): unknown {
  let value = data
  for (const segment of path) {
    const hasProperty =
      typeof value === 'object' &&
      value !== null &&
      Object.prototype.propertyIsEnumerable.call(value, segment)
    if (!hasProperty) return undefined
    value = (value as Record<string, unknown>)[segment]
  }
  return value
}

/** Returns a predicate that matches an event against an endpoint's `event_types`, and then its `filter`. */
export function compileMatcher({
  event_types,
  filter,
}: Pick<EndpointSettings, 'event_types' | 'filter'>): Matcher {
  const matchesType = compileTypeMatcher(event_types)
  const conditions = Object.entries(filter ?? {}).map(([path, expected]) => ({
    path: path.split('.').slice(1),
    allowedValues: new Set<unknown>([expected].flat()),
  }))
  return (type, getData) =>
    matchesType(type) &&
    conditions.every(({ path, allowedValues }) => allowedValues.has(getValueAtPath(getData(), path)))
}
