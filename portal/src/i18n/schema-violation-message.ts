import { t } from 'i18next'
import type { ProblemParams, ProblemReason } from '../api.ts'
import type { en } from './en.ts'

type RuleKey = keyof typeof en.schemaViolations
type JsonType = keyof typeof en.jsonTypes

const SCHEMA_VIOLATION_REASONS = ['schema_mismatch', 'schema_timeout', 'schema_recursion'] as const
export type SchemaViolationReason = (typeof SCHEMA_VIOLATION_REASONS)[number]

/** By `params.keyword`. The `format…` keywords bound a date or a time, and `false schema` allows no value. */
const RULE_BY_KEYWORD: Record<string, RuleKey> = {
  required: 'required',
  dependentRequired: 'required',
  dependencies: 'required',
  additionalProperties: 'notAllowed',
  unevaluatedProperties: 'notAllowed',
  'false schema': 'notAllowed',
  type: 'type',
  enum: 'enum',
  const: 'const',
  minimum: 'minimum',
  formatMinimum: 'minimum',
  maximum: 'maximum',
  formatMaximum: 'maximum',
  exclusiveMinimum: 'exclusiveMinimum',
  formatExclusiveMinimum: 'exclusiveMinimum',
  exclusiveMaximum: 'exclusiveMaximum',
  formatExclusiveMaximum: 'exclusiveMaximum',
  multipleOf: 'multipleOf',
  maxLength: 'maxLength',
  minLength: 'minLength',
  maxItems: 'maxItems',
  maxProperties: 'maxItems',
  items: 'maxItems',
  additionalItems: 'maxItems',
  unevaluatedItems: 'maxItems',
  minItems: 'minItems',
  minProperties: 'minItems',
  uniqueItems: 'uniqueItems',
  pattern: 'pattern',
  format: 'format',
  anyOf: 'anyOf',
  oneOf: 'oneOf',
  contains: 'contains',
  propertyNames: 'propertyNames',
}

export function isSchemaViolation(reason: ProblemReason): reason is SchemaViolationReason {
  return SCHEMA_VIOLATION_REASONS.includes(reason as SchemaViolationReason)
}

function describeRule(reason: SchemaViolationReason, params: ProblemParams): string {
  if (reason === 'schema_timeout') return t('schemaViolations.timeout')
  if (reason === 'schema_recursion') return t('schemaViolations.recursion')
  const ruleKey = RULE_BY_KEYWORD[params.keyword as string] ?? 'other'
  const values = (params.expected ?? []) as string[]
  const expected =
    ruleKey === 'type'
      ? values.map((type) => t(`jsonTypes.${type as JsonType}`)).join(t('schemaViolations.or'))
      : values.join(', ')
  return t(`schemaViolations.${ruleKey}`, { replace: { expected } })
}

export function getSchemaViolationMessage(
  reason: SchemaViolationReason,
  field: string,
  params: ProblemParams,
): string {
  const path = field.replace(/^(data|example)\.?/, '')
  return t('schemaViolations.message', {
    subject: path ? t('schemaViolations.field', { path }) : t('schemaViolations.root'),
    rule: describeRule(reason, params),
  })
}
