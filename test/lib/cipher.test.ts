import fc from 'fast-check'
import { expect, test } from 'vitest'
import { CredentialCipher } from '../../src/lib/cipher.ts'
import { assertProperty } from '../support/property.ts'

const [cipher, otherCipher] = [new CredentialCipher('ab'.repeat(32)), new CredentialCipher('cd'.repeat(32))]

test('a ciphertext decrypts only if it is unmodified, with its key and owner id', () =>
  assertProperty(
    fc.property(fc.string({ unit: 'binary' }), fc.nat(), (secret, index) => {
      const ciphertext = cipher.encrypt({ secret }, 'one')
      expect(cipher.decrypt(ciphertext, 'one')).toEqual({ secret })
      expect(cipher.encrypt({ secret }, 'one')).not.toBe(ciphertext)

      const tampered = Buffer.from(ciphertext, 'base64')
      tampered[index % tampered.length] ^= 1
      expect(() => cipher.decrypt(tampered.toString('base64'), 'one')).toThrow()
      expect(() => cipher.decrypt(ciphertext, 'two')).toThrow()
      expect(() => otherCipher.decrypt(ciphertext, 'one')).toThrow()
    }),
    100,
  ))

test('the key check distinguishes keys, and ignores their letter case', () => {
  expect(new CredentialCipher('AB'.repeat(32)).keyCheckValue).toBe(cipher.keyCheckValue)
  expect(otherCipher.keyCheckValue).not.toBe(cipher.keyCheckValue)
})

test('the stored format is stable', () => {
  expect(cipher.keyCheckValue).toBe('52d75b598e01c2fa09eab9a286c6575b32f4f54e972f060481564b9e5be49951')
  const ciphertext = '52d75b598e01c2fa8N03bOeIqv/D4vVpLWzds+blP/r42EqwqmZ6JBFHaHS+5o0c9IUVw+Am'
  expect(cipher.decrypt(ciphertext, 'whe_1')).toEqual({ secret: 's' })
})
