import type { GetValidator } from '../cache/schema-cache.ts'
import { OPERATOR_TENANT } from '../domain/event.ts'
import type { TenantEvent } from '../domain/event-input.ts'
import {
  createViolationProblem,
  type DataValidator,
  getValidationTimeoutMs,
  TIMEOUT_VIOLATION,
  type Violation,
} from '../domain/event-schema.ts'
import type { Problem } from '../domain/problem.ts'
import { getErrorMessage } from '../lib/errors.ts'
import { runWithTimeout } from '../lib/run-with-timeout.ts'
import { getFieldPath, type PublishRequest } from './publish-request.ts'

const MAX_CAUSE_LENGTH = 100

interface ValidationJob {
  request: PublishRequest
  index: number
  event: TenantEvent
  validator: DataValidator
}

/** Not a 500: a retry would fail too, and the outbox would keep the event at its head instead of rejecting it. */
function createExceptionViolation(error: unknown): Violation {
  // The message of a regular expression's error has the whole pattern, followed by the cause.
  const message = getErrorMessage(error)
  const cause =
    message.length > MAX_CAUSE_LENGTH ? `…${message.slice(-MAX_CAUSE_LENGTH).toWellFormed()}` : message
  return { path: 'data', keyword: 'exception', expected: [], message: `cannot be validated (${cause})` }
}

/** A schema is compiled on first use. If that fails, the returned validator rejects every event. */
function loadValidator(getValidator: GetValidator, type: string): DataValidator | undefined {
  try {
    return getValidator(type)
  } catch (error) {
    return Object.assign(() => createExceptionViolation(error), { mayBeSlow: false })
  }
}

/** A validator can throw: V8 compiles a `pattern` at its first match, and may only then find it too large. */
function runValidationJob({ validator, event }: ValidationJob): Violation | null {
  try {
    return validator(JSON.parse(event.data.toString()))
  } catch (error) {
    return createExceptionViolation(error)
  }
}

/** Returns a `Problem` for each request with a new event whose `data` violates the schema of its type. */
export function findSchemaViolations(
  requests: PublishRequest[],
  getValidator: GetValidator,
  isNewEvent: (event: TenantEvent) => boolean,
): Map<PublishRequest, Problem> {
  const jobs: ValidationJob[] = []
  // Memoized, so that a schema that fails to compile is not compiled again for each event.
  const validatorsByType = new Map<string, DataValidator | undefined>()
  for (const request of requests) {
    request.events.forEach((event, index) => {
      const validator = validatorsByType.get(event.type) ?? loadValidator(getValidator, event.type)
      if (validator) validatorsByType.set(event.type, validator)
      // The catalogue describes the product's events, not Lacre's own notifications.
      if (validator && event.tenant !== OPERATOR_TENANT && isNewEvent(event))
        jobs.push({ request, index, event, validator })
    })
  }

  const problems = new Map<PublishRequest, Problem>()
  function addViolation({ request, index, event }: ValidationJob, violation: Violation): void {
    problems.set(
      request,
      createViolationProblem(violation, getFieldPath(request, index, violation.path), event.type),
    )
  }
  let nextIndex = 0
  function validateRemaining(): void {
    for (; nextIndex < jobs.length; nextIndex++) {
      const job = jobs[nextIndex] as ValidationJob
      const violation = problems.has(job.request) ? null : runValidationJob(job)
      if (violation) addViolation(job, violation)
    }
  }

  // Arming a timeout costs as much as many validations, so the whole group shares one.
  if (!jobs.some(({ validator }) => validator.mayBeSlow)) validateRemaining()
  const timeoutMs = getValidationTimeoutMs(jobs.reduce((bytes, { event }) => bytes + event.size, 0))
  while (nextIndex < jobs.length) {
    const firstJob = jobs[nextIndex] as ValidationJob
    if (runWithTimeout(timeoutMs, validateRemaining)) break
    // A request is rejected only if it had the whole timeout to itself.
    const interruptedJob = jobs[nextIndex]
    if (interruptedJob?.request === firstJob.request) addViolation(interruptedJob, TIMEOUT_VIOLATION)
  }
  return problems
}
