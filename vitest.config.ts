import { availableParallelism } from 'node:os'
import { defineConfig } from 'vitest/config'

const sharedOptions = {
  testTimeout: 60_000,
  hookTimeout: 300_000,
  expect: { poll: { timeout: 30_000, interval: 20 } },
}

/** These also run through PgBouncer in transaction mode. */
const PGBOUNCER_TEST_FILES = [
  'test/api/{endpoints,events,lists}.test.ts',
  'test/delivery/first-delivery.test.ts',
  'test/delivery/completion/{disabling,retries}.test.ts',
  'test/delivery/request/rotation.test.ts',
  'test/cluster/sharing.test.ts',
  'test/publish/outbox/publish.test.ts',
]

export default defineConfig({
  test: {
    // Most tests are I/O-bound, so there can be more workers than cores.
    maxWorkers: Math.max(availableParallelism() - 1, 3),
    projects: [
      {
        test: {
          ...sharedOptions,
          name: 'direct',
          include: ['test/**/*.test.ts'],
          globalSetup: 'test/support/shared-postgres.ts',
          provide: { engines: ['SQLite', 'PostgreSQL'] },
        },
      },
      {
        test: {
          ...sharedOptions,
          name: 'pgbouncer',
          include: PGBOUNCER_TEST_FILES,
          globalSetup: 'test/support/shared-pgbouncer.ts',
          provide: { engines: ['PostgreSQL'] },
        },
      },
    ],
  },
})
