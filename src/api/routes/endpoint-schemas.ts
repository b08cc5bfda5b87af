import { type TSchema, Type } from '@sinclair/typebox'
import { DISABLED_REASONS, type FilterValue, SCHEMES } from '../../domain/endpoint.ts'
import { EVENT_TYPE_CHARACTERS } from '../../domain/event-input.ts'
import { LIMITS } from '../../domain/limits.ts'
import { KIB } from '../../lib/bytes.ts'
import { DEFAULT_ENDPOINT_SETTINGS } from '../../service/endpoints/manage.ts'
import {
  CreatedAt,
  createEnumSchema,
  createIdSchema,
  createLineSchema,
  createMapSchema,
  createMultilineSchema,
  createNullableSchema,
  createObjectSchema,
  createPatternSchema,
  describeField,
  OwnerTenant,
  TargetTenant,
  Text,
  Time,
} from '../schema.ts'

const MAX_RETRY_DELAY_SECONDS = 7 * 24 * 3600
const SCALAR_TYPES = ['string', 'number', 'boolean', 'null']

const Url = createLineSchema(LIMITS.urlLength, { examples: ['https://example.com/webhooks'] })
const Pem = Type.Optional(Type.String({ maxLength: 64 * KIB }))
const EndpointKind = createEnumSchema(['push', 'pull'], {
  description:
    'Lacre sends requests to a `push` endpoint. A `pull` endpoint fetches its deliveries. It cannot change.',
})
const EndpointStatus = createEnumSchema(['enabled', 'disabled'], {
  description: 'Nothing is queued for a disabled endpoint.',
})
export const DisabledReason = createNullableSchema(
  createEnumSchema(DISABLED_REASONS),
  'Why the endpoint is disabled: by an update (`manual`), after failing for `--disable-after` (`failing`), or by a 410 response (`gone`).',
)
const Scheme = createEnumSchema(SCHEMES, { title: 'Scheme', description: 'A signature scheme.' })
const PreviousSecretExpiry = createNullableSchema(
  Time,
  'When the previous secret stops signing. Null if no previous secret is valid.',
)

const TypePattern = createPatternSchema(
  `^([${EVENT_TYPE_CHARACTERS}]+|([${EVENT_TYPE_CHARACTERS}]*[.:/])?\\*)$`,
  'invalid_event_type_pattern',
  { maxLength: LIMITS.typeLength },
)
const FilterCondition = Type.Unsafe<FilterValue | FilterValue[]>({
  type: [...SCALAR_TYPES, 'array'],
  items: { type: SCALAR_TYPES },
  minItems: 1,
  maxItems: 1000,
})

/** The fields that are the same in requests and responses. */
const SETTING_FIELDS = {
  description: createNullableSchema(createMultilineSchema(1000), 'Free text that describes the endpoint.'),
  event_types: createNullableSchema(
    Type.Array(TypePattern, { minItems: 1, maxItems: 500 }),
    'The event types to deliver: exact types, or wildcards such as `deal.*`. Null, the default, means all types. `[]` is invalid.',
  ),
  filter: createNullableSchema(
    createMapSchema(FilterCondition, { maxProperties: 50 }),
    'Conditions on `data`, such as `{"data.stage": "won"}`. Every path must equal its value, or one value in its array.',
  ),
  schemes: Type.Array(Scheme, {
    description: 'How requests are signed.',
    minItems: 1,
    maxItems: SCHEMES.length,
    uniqueItems: true,
  }),
  envelope: Type.Boolean({ description: "If false, the request body is the event's `data` alone." }),
  ordered: Type.Boolean({
    description: 'If true, events are delivered one at a time, in the order of acceptance.',
  }),
  rate_limit: createNullableSchema(
    Type.Integer({ minimum: 1, maximum: 100_000 }),
    'The maximum attempts per second, across all nodes. Null means no limit.',
  ),
  max_concurrency: createNullableSchema(
    Type.Integer({ minimum: 1, maximum: 1000 }),
    'The maximum concurrent attempts, across all nodes. Null means that it adapts to the receiver.',
  ),
  timeout_seconds: createNullableSchema(
    Type.Integer({ minimum: 1, maximum: 30 }),
    "The timeout of an attempt. Null means the server's `--timeout`.",
  ),
  retry_schedule: createNullableSchema(
    Type.Array(Type.Number({ minimum: 0, maximum: MAX_RETRY_DELAY_SECONDS }), { maxItems: 50 }),
    "The delays between attempts, in seconds. `[]` means one attempt. Null means the server's `--retry-schedule`.",
  ),
}

const OAUTH2_FIELDS = {
  token_url: describeField(Url, 'The URL of the token endpoint.'),
  client_id: createLineSchema(1000, { description: 'The client id.' }),
  scope: Type.Optional(createLineSchema(2000, { description: 'The `scope` of the token request.' })),
  audience: Type.Optional(createLineSchema(2000, { description: 'The `audience` of the token request.' })),
  auth_method: Type.Optional(
    createEnumSchema(['basic', 'post'], {
      description: 'Sends the client credentials as Basic authentication (the default) or in the form body.',
    }),
  ),
}

const INPUT_FIELDS = {
  url: describeField(
    Url,
    'Where requests are sent. A push endpoint must have one. Credentials in it are removed and sent as Basic authentication.',
  ),
  ...SETTING_FIELDS,
  headers: createNullableSchema(
    createMapSchema(Type.String({ maxLength: 8 * KIB }), { maxProperties: LIMITS.customHeaders }),
    'Custom request headers, which replace all stored ones. A header that Lacre or HTTP itself sets is invalid.',
  ),
  oauth2: createNullableSchema(
    createObjectSchema({
      ...OAUTH2_FIELDS,
      client_secret: createLineSchema(4000, { description: 'The client secret. It is never returned.' }),
    }),
    'Authenticates requests with the OAuth2 client credentials grant.',
  ),
  tls: createNullableSchema(
    createObjectSchema({
      ca: describeField(Pem, 'CA certificates, which replace the public authorities for this receiver.'),
      cert: describeField(Pem, 'The client certificate.'),
      key: describeField(Pem, 'The private key of `cert`, without a passphrase.'),
    }),
    'A private CA, a client certificate with its key, or both, in PEM.',
  ),
}

function addDefault<Schema extends TSchema>(schema: Schema, value: unknown): Schema {
  return { ...schema, default: value }
}

export const EndpointCreate = Type.Partial(
  createObjectSchema({
    ...INPUT_FIELDS,
    schemes: addDefault(SETTING_FIELDS.schemes, DEFAULT_ENDPOINT_SETTINGS.schemes),
    envelope: addDefault(SETTING_FIELDS.envelope, DEFAULT_ENDPOINT_SETTINGS.envelope),
    ordered: addDefault(SETTING_FIELDS.ordered, DEFAULT_ENDPOINT_SETTINGS.ordered),
    tenant: TargetTenant,
    kind: addDefault(EndpointKind, DEFAULT_ENDPOINT_SETTINGS.kind),
    secret: createPatternSchema('^[!-~]*$', 'invalid_secret_characters', {
      description: 'Your own signing secret, in printable ASCII without spaces. By default one is generated.',
      minLength: 24,
      maxLength: 256,
    }),
  }),
  { title: 'EndpointCreate', description: 'The settings of a new endpoint.' },
)

export const EndpointUpdate = Type.Partial(
  createObjectSchema({
    ...INPUT_FIELDS,
    status: EndpointStatus,
    basic_auth: Type.Unsafe<false>({
      type: 'boolean',
      enum: [false],
      description: 'Clears the stored credentials of the URL.',
    }),
  }),
  { title: 'EndpointUpdate', description: 'The settings to change. An omitted field keeps its value.' },
)

const ENDPOINT_FIELDS = {
  id: createIdSchema('endpoint'),
  tenant: OwnerTenant,
  status: EndpointStatus,
  disabled_reason: DisabledReason,
  failing_since: createNullableSchema(Time, 'The first failed attempt since the last successful delivery.'),
  kind: EndpointKind,
  url: createNullableSchema(Text, 'The URL, without credentials. Null for a pull endpoint.'),
  ...SETTING_FIELDS,
  header_names: Type.Array(Text, { description: 'The names of the custom headers, never their values.' }),
  basic_auth: Type.Boolean({ description: 'Whether credentials from the URL are stored.' }),
  oauth2: createNullableSchema(createObjectSchema(OAUTH2_FIELDS), 'The OAuth2 settings, without the secret.'),
  tls: createNullableSchema(
    createObjectSchema({
      ca: Type.Boolean({ description: 'Whether a private CA is stored.' }),
      client_certificate: Type.Boolean({ description: 'Whether a client certificate is stored.' }),
    }),
    'Which TLS settings are stored.',
  ),
  public_key: createNullableSchema(
    Text,
    'The verification key of the `ed25519` scheme. Null without that scheme.',
  ),
  previous_secret_expires_at: PreviousSecretExpiry,
  created_at: CreatedAt,
  updated_at: describeField(Time, 'When it was last changed.'),
}

const SECRET_FIELDS = {
  secret: describeField(Text, 'The signing secret. Only this response contains it.'),
  standard_secret: Type.Optional(
    describeField(Text, 'The secret in `whsec_` form. Present with the `standard` and `svix` schemes.'),
  ),
}

export const Endpoint = createObjectSchema(
  ENDPOINT_FIELDS,
  'Endpoint',
  "A destination of one tenant's events.",
)
export const CreatedEndpoint = createObjectSchema(
  { ...ENDPOINT_FIELDS, ...SECRET_FIELDS },
  'CreatedEndpoint',
  'A new endpoint with its signing secret.',
)
export const Rotation = createObjectSchema(
  {
    ...SECRET_FIELDS,
    public_key: Type.Optional(
      describeField(Text, 'The new verification key. Present with the `ed25519` scheme.'),
    ),
    previous_secret_expires_at: PreviousSecretExpiry,
  },
  'Rotation',
  'The new secret of an endpoint.',
)
