import { hash } from 'node:crypto'
import { expect, test } from 'vitest'
import { MIGRATIONS } from '../../../src/store/schema/migrations.ts'

/** The SHA-256 of the SQL that each release ran. Add a row at a release; never change one. */
const RELEASED_CHECKSUMS = [
  {
    sqlite: '99014d1bf8cbec61bc3380b915ac78b2b1bf2963bfb896149c0177feff7cd0c5',
    postgres: 'e41152a47ad901116b0282b2dc9a785c18cca409d7e5539134f342670ab5545d',
  },
]

test.each(RELEASED_CHECKSUMS.map((checksums, index) => [index + 1, checksums]))(
  'released migration %i is unchanged on both engines',
  (version, checksums) => {
    const { sqlite, postgres } = MIGRATIONS[version - 1]
    expect({ sqlite: hash('sha256', sqlite), postgres: hash('sha256', postgres) }).toEqual(checksums)
  },
)
