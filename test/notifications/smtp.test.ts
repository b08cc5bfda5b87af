import os from 'node:os'
import { expect, onTestFinished, test, vi } from 'vitest'
import { isBounce, sendEmail } from '../../src/notifications/smtp.ts'
import { startMailServer } from './mail-server.ts'

async function sendTestEmail(serverOptions: object, from = 'hooks@routa.test') {
  const { address } = await startMailServer(serverOptions)
  const email = {
    deduplicationKey: 'key',
    from,
    fromName: 'Routa',
    to: 'ana@acme.test',
    subject: 'a',
    text: 'b',
  }
  await sendEmail(new URL(`smtp://${address}`), email, new AbortController().signal)
}

test.each([
  ['onRcptTo', 553, '5.7.1 <hooks@routa.test>: Sender address rejected: not owned by user routa', false],
  ['onRcptTo', 554, '5.7.1 Access denied', false],
  ['onRcptTo', 550, '5.1.8 Domain not found', false],
  ['onRcptTo', 550, '5.1.0 <hooks@routa.test>: Sender address rejected: User unknown', false],
  ['onRcptTo', 504, '5.5.2 <node>: Helo command rejected: need fully-qualified hostname', false],
  ['onRcptTo', 550, 'relay not permitted', false],
  ['onRcptTo', 530, 'Must issue a STARTTLS command first', false],
  ['onRcptTo', 450, '4.1.1 Try again', false],
  ['onData', 554, 'Message rejected: Email address is not verified.', false],
  ['onRcptTo', 550, '5.1.1 <ana@acme.test>: User unknown in relay recipient table', true],
  ['onRcptTo', 550, '<sender@relay.test>: No such user', true],
  ['onRcptTo', 552, '5.2.2 Mailbox full', true],
  ['onData', 554, '5.6.0 Invalid content', true],
])('%s responds %i %s: isBounce is %s', async (handlerName, responseCode, text, expected) => {
  function rejectCommand(input, _session, callback) {
    input.resume?.()
    callback(Object.assign(new Error(text), { responseCode }))
  }
  const error = await sendTestEmail({ [handlerName]: rejectCommand }).catch((error) => error)
  expect(error.response).toBe(`${responseCode} ${text}`)
  expect(isBounce(error)).toBe(expected)
})

test.each([
  ['3f2a9c1b7d4e', 'hooks@routa.test', 'routa.test'],
  ['3f2a9c1b7d4e', 'Routa <hooks@ação.test>', 'xn--ao-siap.test'],
  ['node1.routa.test', 'hooks@routa.test', 'node1.routa.test'],
])('on the host %s, with the sender %s, EHLO names %s', async (hostname, from, expected) => {
  const hostnameSpy = vi.spyOn(os, 'hostname').mockReturnValue(hostname)
  onTestFinished(() => hostnameSpy.mockRestore())
  const clientNames = []
  function onMailFrom(_address, session, callback) {
    clientNames.push(session.hostNameAppearsAs)
    callback()
  }
  await sendTestEmail({ onMailFrom }, from)
  expect(clientNames).toEqual([expected])
})
