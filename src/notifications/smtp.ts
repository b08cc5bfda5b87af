import { hash } from 'node:crypto'
import { once } from 'node:events'
import { connect } from 'node:net'
import os from 'node:os'
import { domainToASCII } from 'node:url'
import { getUrlCredentials } from '../lib/url-credentials.ts'

const LOOPBACK_HOSTS = ['localhost', '127.0.0.1', '::1']
/** The enhanced status codes of RFC 3463 for an invalid destination address. */
const RECIPIENT_STATUS_PATTERN = /^\d{3}[ -]5\.1\.([1-46]|10)\b/
/** 530 requires TLS or authentication, 5.7.x is a security policy, and 5.1.7 and 5.1.8 reject the sender's address. */
const CONFIGURATION_STATUS_PATTERN = /^(530|\d{3}[ -]5\.(7\.\d+|1\.[78]))\b/
/** For the servers that send no enhanced status code, or a generic one. */
const CONFIGURATION_TEXT_PATTERN =
  /\b(sender|sendas|from address|relay|authenticat|helo\b|ehlo\b|not verified)/i

interface Email {
  /**
   * Constant across retries. The Message-ID derives from it, so that the recipient's server can discard
   * duplicates.
   */
  deduplicationKey: string
  from: string
  /** The display name, unless `from` includes one. */
  fromName: string
  to: string
  subject: string
  text: string
}

/**
 * Whether the server permanently rejected the recipient or the message, as opposed to a configuration error.
 * Many servers defer their checks of the sender, the client and the login until RCPT TO or DATA.
 */
export function isBounce(error: unknown): boolean {
  const { command, response = '' } = error as { command?: string; response?: string }
  if (!response.startsWith('5') || (command !== 'RCPT TO' && command !== 'DATA')) return false
  if (RECIPIENT_STATUS_PATTERN.test(response)) return true
  const textWithoutAddresses = response
    .split(/\s+/)
    .filter((word) => !word.includes('@'))
    .join(' ')
  return (
    !CONFIGURATION_STATUS_PATTERN.test(response) && !CONFIGURATION_TEXT_PATTERN.test(textWithoutAddresses)
  )
}

/** Resolves when the mail server at `smtpUrl` has accepted `email`. */
export async function sendEmail(smtpUrl: URL, email: Email, signal: AbortSignal): Promise<void> {
  const { createTransport } = await import('nodemailer')
  const isImplicitTls = smtpUrl.protocol === 'smtps:'
  const host = smtpUrl.hostname.replace(/^\[|\]$/g, '').toLowerCase()
  const port = Number(smtpUrl.port || (isImplicitTls ? 465 : 587))
  const isLoopback = LOOPBACK_HOSTS.includes(host)
  const auth = getUrlCredentials(smtpUrl)
  const senderDomain = email.from.replace(/.*@|>.*/g, '')

  // Opens the socket here, because nodemailer cannot abort a send.
  const connection = connect({ host, port, signal }).on('error', () => {})
  try {
    await once(connection, 'connect')
    const transport = createTransport({
      host,
      port,
      secure: isImplicitTls,
      // If the host name has no dot, nodemailer sends `EHLO [127.0.0.1]`, which many servers reject.
      ...(!os.hostname().includes('.') && { name: domainToASCII(senderDomain.trim()) }),
      getSocket: (_, callback) => callback(null, { connection }),
      // A loopback relay usually has a self-signed certificate. A password is sent to a remote host only over
      // TLS.
      ignoreTLS: isLoopback && !auth,
      requireTLS: !isLoopback && Boolean(auth),
      ...(auth && { auth }),
    })
    const { deduplicationKey, from, fromName, to, subject, text } = email
    await transport.sendMail({
      from: from.includes('<') ? from : { name: fromName, address: from },
      to: { name: '', address: to },
      subject,
      text,
      messageId: `<${hash('sha256', deduplicationKey).slice(0, 32)}@${senderDomain}>`,
      headers: { 'Auto-Submitted': 'auto-generated' },
    })
  } finally {
    connection.destroy()
  }
}
