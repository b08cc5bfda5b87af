import { expect } from 'vitest'

const escapeRegExp = (text) => String(text).replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')

/** Matches a problem response. Its `detail` must contain `detailText`, and any `field`, `limit` or `role` in `params`. */
export function matchProblem(status, code, reason, params = {}, detailText = '') {
  const { field, limit, role } = params
  const lookaheads = [detailText, field, limit, role].map((text) => `(?=.*${escapeRegExp(text ?? '')})`)
  const detail = expect.stringMatching(new RegExp(`^${lookaheads.join('')}`, 's'))
  return { status, body: { status, code, reason, params, detail, ...(field !== undefined && { field }) } }
}

export function matchInvalidValue(reason, field, params = {}) {
  return matchProblem(422, 'invalid_value', reason, { field, ...params })
}

export function matchUnknownField(field) {
  return matchProblem(422, 'unknown_field', 'unknown_field', { field })
}

export function matchNotFound(resource) {
  return matchProblem(404, 'not_found', 'resource_not_found', { resource })
}

/** `mismatch` is `type` or `data`. */
export function matchIdempotencyConflict(mismatch, field = 'idempotency_key') {
  return matchProblem(409, 'idempotency_conflict', `idempotency_${mismatch}_mismatch`, { field })
}

export const INVALID_KEY_PROBLEM = matchProblem(401, 'unauthorized', 'invalid_key')
export const MISSING_KEY_PROBLEM = matchProblem(401, 'unauthorized', 'missing_key')
export const LINK_EXPIRED_PROBLEM = matchProblem(401, 'link_expired', 'link_expired')
