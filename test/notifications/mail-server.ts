import { once } from 'node:events'
import { buffer } from 'node:stream/consumers'
import PostalMime from 'postal-mime'
import { SMTPServer } from 'smtp-server'
import { expect, onTestFinished } from 'vitest'

/** An SMTP server on loopback, for the duration of one test. `options` are passed to smtp-server. */
export async function startMailServer({ host = '127.0.0.1', port = 0, ...options } = {}) {
  const emails = []
  const server = new SMTPServer({
    authOptional: true,
    disableReverseLookup: true,
    closeTimeout: 1,
    logger: false,
    async onData(stream, { envelope, secure, user }, callback) {
      const email = await PostalMime.parse(await buffer(stream))
      emails.push({ ...email, secure, user, recipients: envelope.rcptTo.map(({ address }) => address) })
      callback()
    },
    ...options,
  })
  server.on('error', () => {})
  await once(server.listen(port, host), 'listening')
  onTestFinished(() => server.close())
  return {
    emails,
    address: `${host}:${server.server.address().port}`,
    async waitForEmails(minCount = 1) {
      await expect.poll(() => emails.length).toBeGreaterThanOrEqual(minCount)
      return emails
    },
  }
}
