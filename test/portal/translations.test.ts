import i18next from 'i18next'
import { beforeAll, expect, test } from 'vitest'
import {
  formatSchedule,
  parseFilter,
  parseSchedule,
  toFilterRows,
} from '../../portal/src/endpoints/form/field-syntax.ts'
import { describeAttempt } from '../../portal/src/i18n/attempt-message.ts'
import { en } from '../../portal/src/i18n/en.ts'
import { ptBR } from '../../portal/src/i18n/pt-BR.ts'
import { ATTEMPT_ERROR_REASONS, createAttemptError } from '../../src/domain/attempt-errors.ts'
import { toNetworkError, toTlsError } from '../../src/transports/network/network-error.ts'

beforeAll(() => i18next.init({ lng: 'pt-BR', resources: { 'pt-BR': { translation: ptBR } } }))

test('both languages have the same keys, with the same placeholders', () => {
  const getPlaceholderShape = (texts) =>
    JSON.stringify(texts, (_, text) =>
      typeof text === 'string' ? (text.match(/\{\{\w+\}\}/g) ?? []).sort().join() : text,
    )
  expect(getPlaceholderShape(ptBR)).toBe(getPlaceholderShape(en))
})

test.each(
  [
    [toTlsError, 'CERT_HAS_EXPIRED', 'certificate_expired'],
    [toTlsError, 'CERT_NOT_YET_VALID', 'certificate_not_yet_valid'],
    [toTlsError, 'ERR_TLS_CERT_ALTNAME_INVALID', 'certificate_host_mismatch'],
    [toTlsError, 'DEPTH_ZERO_SELF_SIGNED_CERT', 'certificate_self_signed'],
    [toTlsError, 'UNABLE_TO_VERIFY_LEAF_SIGNATURE', 'certificate_untrusted'],
    [toTlsError, 'ERR_SSL_TLSV13_ALERT_CERTIFICATE_REQUIRED', 'client_certificate_required'],
    [toTlsError, 'ERR_SSL_TLSV1_ALERT_UNKNOWN_CA', 'client_certificate_rejected'],
    [toTlsError, 'ERR_SSL_WRONG_VERSION_NUMBER', 'tls_not_supported'],
    [toTlsError, 'ERR_SSL_OTHER', 'tls_handshake_failed'],
    [toNetworkError, 'ECONNREFUSED', 'connection_refused'],
    [toNetworkError, 'ECONNRESET', 'connection_closed'],
    [toNetworkError, 'EHOSTUNREACH', 'host_unreachable'],
    [toNetworkError, 'EMFILE', 'file_descriptor_limit'],
    [toNetworkError, 'HPE_INVALID_CONSTANT', 'invalid_http_response'],
    [toNetworkError, 'EOTHER', 'connection_failed'],
  ].map(([convertError, code, messageKey]) => ({ convertError, code, messageKey })),
)(
  'the error code $code has the message $messageKey, whatever error_detail is',
  ({ convertError, code, messageKey }) => {
    const { reason, message } = convertError({ code })
    for (const detail of [message, 'Zxqv blorp frobnicates.'])
      expect(describeAttempt({ ...createAttemptError(reason, detail), status_code: null })).toEqual(
        ptBR.attemptResults[messageKey],
      )
  },
)

test('each error_reason has distinct advice', () => {
  const adviceTexts = ATTEMPT_ERROR_REASONS.map(
    (reason) => describeAttempt({ ...createAttemptError(reason, ''), status_code: null }).advice,
  )
  expect(new Set([...adviceTexts, ptBR.attemptResults.unknown.advice]).size).toBe(adviceTexts.length + 1)
})

test.each(['proxy_unreachable', 'proxy_auth_failed', 'file_descriptor_limit', 'internal_error'])(
  '%s is described as a fault of the sender',
  (reason) => {
    expect(describeAttempt({ ...createAttemptError(reason, ''), status_code: null })).toEqual({
      title: 'Problema do nosso lado',
      advice: expect.stringContaining('Não há nada a corrigir no seu sistema.'),
    })
  },
)

test.each([
  ['http_status', 404, 'status404'],
  ['tls', null, 'tls_handshake_failed'],
  ['connection', null, 'unknown'],
  ['of_a_later_version', null, 'unknown'],
])(
  'an unknown error_reason with error %s and status_code %s has the message %s',
  (error, status_code, messageKey) => {
    const { advice } = describeAttempt({ error, error_reason: 'of_a_later_version', status_code })
    expect(advice).toBe(ptBR.attemptResults[messageKey].advice)
  },
)

test('a schedule and a filter round-trip through the form', () => {
  for (const delays of [[], [0, 0.25, 90, 3600, 172_800]])
    expect(parseSchedule(formatSchedule(delays))).toEqual(delays)
  const filter = { 'data.a': ['x', '1', 1, 'true', true, null, '', ' y', '"z"', '{}'], 'data.b': 0.1 }
  expect(parseFilter(toFilterRows(filter))).toEqual(filter)
})

test('an ambiguous schedule and an inexact filter number are rejected', () => {
  for (const text of ['1,5m', '5', '5ms', 'soon'])
    expect(() => parseSchedule(text), text).toThrow(
      expect.objectContaining({ field: 'retry_schedule', messageKey: 'invalidSchedule' }),
    )
  for (const value of ['9007199254740993', '0.10000000000000000001', '1e999'])
    expect(() => parseFilter([{ path: 'data.id', values: [value] }]), value).toThrow(
      expect.objectContaining({ field: 'filter', messageKey: 'inexactNumber' }),
    )
})
