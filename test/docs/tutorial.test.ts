import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { launchChromium } from '../portal/chromium.ts'
import { startReaderSession, toOutputPattern } from './reader-session.ts'

const TUTORIAL_TIMEOUT_MS = 240_000
const ADMIN_KEY_PATTERN = /export LACRE_API_KEY=(\S+)\n/

test('the tutorial ends in a verified delivery that the dashboard shows', {
  timeout: TUTORIAL_TIMEOUT_MS,
}, async () => {
  const { markdown, directory, getCodeBlocks, startTerminal, runScript } =
    await startReaderSession('docs/tutorial.md')
  const [serveScript, registerScript, receiverScript, publishScript, unsignedScript, ...otherScripts] =
    getCodeBlocks('sh')
  const [
    keyOutput,
    endpointOutput,
    waitingOutput,
    publishOutput,
    verifiedOutput,
    unsignedOutput,
    ...otherOutputs
  ] = getCodeBlocks('text').map(toOutputPattern)
  const [receiverSource, ...otherSources] = getCodeBlocks('js')
  expect([...otherScripts, ...otherOutputs, ...otherSources]).toEqual([])

  const server = startTerminal(serveScript)
  await expect.poll(server.getOutput).toMatch(keyOutput)
  const [exportCommand, adminKey] = ADMIN_KEY_PATTERN.exec(server.getOutput())

  const endpointResponse = await runScript(registerScript.replace('=...', `=${adminKey}`))
  expect(endpointResponse).toMatch(endpointOutput)
  const [, secret] = /"secret":"([\da-f]{64})"/.exec(endpointResponse)

  writeFileSync(join(directory, 'receiver.mjs'), receiverSource)
  const startReceiver = () => startTerminal(receiverScript.replace('=...', `=${secret}`))
  const receiver = startReceiver()
  await expect.poll(receiver.getOutput).toMatch(waitingOutput)

  expect(await runScript(exportCommand + publishScript)).toMatch(publishOutput)
  await expect.poll(receiver.getOutput).toMatch(verifiedOutput)
  expect(await runScript(unsignedScript)).toMatch(unsignedOutput)

  const browser = await launchChromium()
  onTestFinished(() => browser.close())
  const page = await browser.newPage({ locale: 'en' })
  page.setDefaultTimeout(60_000)
  for (const label of ['Deliveries', 'Delivered', 'Pending', 'Retry now'])
    expect(markdown).toContain(`**${label}**`)
  await page.goto(/<(http\S+)>/.exec(markdown)[1])
  await page.getByLabel('API key', { exact: true }).fill(adminKey)
  await page.keyboard.press('Enter')
  await page.getByRole('link', { name: 'Deliveries', exact: true }).first().click()
  const openDelivery = (status: string) =>
    page.getByRole('row').filter({ hasText: status }).getByRole('button', { name: 'deal.won' }).click()
  const dialog = page.getByRole('dialog')
  await openDelivery('Delivered')
  await dialog.getByText('Thanks').waitFor()
  await page.keyboard.press('Escape')

  await receiver.pressCtrlC()
  await runScript(exportCommand + publishScript)
  await openDelivery('Pending')
  await dialog.getByText('Attempt 1').waitFor()
  const restartedReceiver = startReceiver()
  await expect.poll(restartedReceiver.getOutput).toMatch(waitingOutput)
  await dialog.getByRole('button', { name: 'Retry now' }).click()
  await expect.poll(restartedReceiver.getOutput).toMatch(verifiedOutput)
})

test("the README's first commands print a webhook at a local receiver", async () => {
  const { getCodeBlocks, startTerminal, runScript } = await startReaderSession('README.md')
  const [setupScript, listenScript, publishScript] = getCodeBlocks('sh')
  const [startCommand, testCommand] = setupScript.split('\n')
  expect(testCommand).toMatch(/^npm test /)

  const server = startTerminal(startCommand)
  await expect.poll(server.getOutput).toMatch(ADMIN_KEY_PATTERN)
  const [, adminKey] = ADMIN_KEY_PATTERN.exec(server.getOutput())

  const listener = startTerminal(listenScript.replace('=...', `=${adminKey}`))
  await expect.poll(listener.getOutput).toContain('Forwarding')
  await runScript(publishScript.replace('=...', `=${adminKey}`))
  await expect.poll(listener.getOutput).toContain('"data":{"amount":1200}}')
  await expect.poll(listener.getOutput).toContain('200 in ')
  // Resolves only when both the receiver and `listen` have exited.
  await listener.pressCtrlC()
})
