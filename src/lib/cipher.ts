import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto'

export const ENCRYPTION_KEY_PATTERN = /^[\da-f]{64}$/i

const ALGORITHM = 'aes-256-gcm'
const NONCE_BYTES = 12
const TAG_BYTES = 16
const KEY_ID_LENGTH = 16

/** A key check and every ciphertext start with the id of their key. */
export function getKeyId(ciphertextOrKeyCheck: string): string {
  return ciphertextOrKeyCheck.slice(0, KEY_ID_LENGTH)
}

/** `purpose` and the `lacre ` prefix are part of the stored format: changing either makes stored data unreadable. */
function deriveKey(key: Buffer, purpose: string): Buffer {
  return Buffer.from(hkdfSync('sha256', key, '', `lacre ${purpose}`, 32))
}

/**
 * Encrypts stored credentials. `ownerId` is authenticated data, so a ciphertext cannot be moved to another
 * row.
 */
export class CredentialCipher {
  /** Stored in the database, to detect a wrong key before any write. */
  readonly keyCheckValue: string
  readonly #key: Buffer

  constructor(hexKey: string) {
    const key = Buffer.from(hexKey, 'hex')
    this.#key = deriveKey(key, 'sealing')
    this.keyCheckValue = deriveKey(key, 'key check').toString('hex')
  }

  encrypt(value: unknown, ownerId: string): string {
    const nonce = randomBytes(NONCE_BYTES)
    const cipher = createCipheriv(ALGORITHM, this.#key, nonce).setAAD(Buffer.from(ownerId))
    const parts = [nonce, cipher.update(JSON.stringify(value)), cipher.final(), cipher.getAuthTag()]
    return getKeyId(this.keyCheckValue) + Buffer.concat(parts).toString('base64')
  }

  /** Whether `ciphertext` was encrypted with this cipher's key. */
  canDecrypt(ciphertext: string): boolean {
    return getKeyId(ciphertext) === getKeyId(this.keyCheckValue)
  }

  decrypt<Value>(ciphertext: string, ownerId: string): Value {
    // The authentication tag does not cover the key id.
    if (!this.canDecrypt(ciphertext))
      throw new Error(`The ciphertext of ${ownerId} has the id of another key.`)
    const bytes = Buffer.from(ciphertext.slice(KEY_ID_LENGTH), 'base64')
    const decipher = createDecipheriv(ALGORITHM, this.#key, bytes.subarray(0, NONCE_BYTES), {
      authTagLength: TAG_BYTES,
    })
    decipher.setAAD(Buffer.from(ownerId)).setAuthTag(bytes.subarray(-TAG_BYTES))
    const plaintext = Buffer.concat([
      decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)),
      decipher.final(),
    ])
    return JSON.parse(plaintext.toString())
  }
}
