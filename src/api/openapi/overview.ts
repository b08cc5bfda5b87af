// The parts of the API reference that belong to no single operation.

export const API_DESCRIPTION = `\
Requests and responses are JSON, with field names in snake_case and times in RFC 3339. Unknown fields and query
parameters are rejected, and no value is coerced. An operation whose fields are all optional needs no body.

Authenticate with \`Authorization: Bearer <key>\`. Each operation lists the roles that may call it. A **tenant** is one of
your customers. For a key that is bound to a tenant, an object of another tenant is a 404, and naming another tenant in
\`tenant\` is a 403.

A list is returned one page at a time. Pass \`next_cursor\` as \`cursor\`, with the same filters, until it is null.
Any operation can fail with a [problem document](#errors).`

export interface TagGroup {
  name: string
  description: string
  /** The tag of an operation is the path segment after /v1/, or `operations` outside /v1/. */
  tags: string[]
}

/** The sections of the API reference, in order. Every tag must be in one. */
export const TAG_GROUPS: TagGroup[] = [
  {
    name: 'Events',
    description:
      "An event is a JSON value with a type. Lacre delivers it to each matching endpoint of the event's tenant.",
    tags: ['events'],
  },
  {
    name: 'Endpoints',
    description:
      "An endpoint is a destination of one tenant's events, with its own signing secret and settings.",
    tags: ['webhook_endpoints'],
  },
  {
    name: 'Deliveries',
    description: 'A delivery is one event queued for one endpoint. Each request that sends it is an attempt.',
    tags: ['deliveries'],
  },
  {
    name: 'Jobs',
    description:
      'A job runs a [recover](#recover-failed-deliveries) or a [replay](#replay-events) in the background, and survives a restart.',
    tags: ['jobs'],
  },
  {
    name: 'Notifications',
    description: 'A notification tells a tenant that one of its endpoints is failing or was disabled.',
    tags: ['notifications'],
  },
  {
    name: 'Event types',
    description:
      'The catalogue is an optional list of event types, each with a description, a JSON Schema and an example.',
    tags: ['event_types'],
  },
  {
    name: 'Outbox refusals',
    description:
      'The outbox publishes events in your own PostgreSQL transaction. An event that is rejected after the commit is kept as a refusal.',
    tags: ['outbox'],
  },
  {
    name: 'Tenants',
    description:
      'A tenant is one of your customers, identified by your own id. A portal link gives it temporary access to its endpoints and history.',
    tags: ['tenants'],
  },
  {
    name: 'API keys',
    description: 'A key has a role, and may be bound to one tenant.',
    tags: ['api_keys', 'me'],
  },
  {
    name: 'Statistics and audit',
    description: 'Counts of attempts and objects, and the record of changes.',
    tags: ['stats', 'overview', 'audit'],
  },
  {
    name: 'Server',
    description: 'Health checks, metrics and descriptions of the API.',
    tags: ['operations'],
  },
]
