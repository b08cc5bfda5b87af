import { expect, onTestFinished, test, vi } from 'vitest'
import { createPool, getConnectionOptions } from '../../../src/store/postgres/pool.ts'
import { createEmptyDatabase } from '../../support/engines.ts'

function getTimeoutMs(query: string, environmentValue?: string) {
  vi.stubEnv('PGCONNECT_TIMEOUT', environmentValue)
  onTestFinished(() => void vi.unstubAllEnvs())
  return getConnectionOptions(`postgres://lacre@/lacre?host=/run/postgresql&${query}`).connectionTimeoutMillis
}

test.each([
  ['', undefined, 2000],
  ['connect_timeout=30', undefined, 30_000],
  ['connect_timeout=0', undefined, 0],
  ['connect_timeout=-1', undefined, 0],
  ['connect_timeout=99999999', undefined, 2 ** 31 - 1],
  ['', '10', 10_000],
  ['connect_timeout=30', '10', 30_000],
])('"%s" with PGCONNECT_TIMEOUT=%s is a timeout of %i ms', (query, environmentValue, expected) => {
  expect(getTimeoutMs(query, environmentValue)).toBe(expected)
})

test('a connect_timeout that is not an integer is rejected', () => {
  expect(() => getTimeoutMs('connect_timeout=30s')).toThrow('connect_timeout')
})

test('connect_timeout allows a connection that takes longer than the default timeout', async () => {
  const options = encodeURIComponent('-c post_auth_delay=3')
  const pool = createPool(`${await createEmptyDatabase()}?connect_timeout=30&options=${options}`, 1)
  onTestFinished(() => pool.end())
  expect((await pool.query('SELECT')).rowCount).toBe(1)
})
