import { execFileSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { createTimestampedSnippets } from '../../portal/src/endpoints/snippets.ts'
import { ensureSystemProgram } from '../../scripts/system-program.mjs'
import { createTemporaryDirectory } from '../support/engines.ts'
import { startLacre } from '../support/lacre.ts'
import { startReceiver } from '../support/receiver.ts'

/** `driverSource` is appended to the snippet. It reads [body, header, secret] cases and prints the results as JSON. */
const RUNNERS = {
  'Node.js': {
    getProgram: () => process.execPath,
    file: 'check.mjs',
    driverSource: `console.log(JSON.stringify(JSON.parse(process.argv[2]).map(([body, header, secret]) =>
      isAuthentic(Buffer.from(body), { 'rumo-crm-signature': header }, secret))))`,
  },
  Python: {
    getProgram: () => ensureSystemProgram('python3'),
    file: 'check.py',
    driverSource: `import json, sys
print(json.dumps([is_authentic(b.encode(), {"Rumo-CRM-Signature": h}, s) for b, h, s in json.loads(sys.argv[1])]))`,
  },
  PHP: {
    getProgram: () => ensureSystemProgram('php'),
    file: 'check.php',
    driverSource: `echo json_encode(array_map(function ($case) {
      $_SERVER['HTTP_RUMO_CRM_SIGNATURE'] = $case[1];
      return isAuthentic($case[0], $case[2]);
    }, json_decode($argv[1])));`,
  },
}

test.each(Object.entries(RUNNERS))(
  'the %s example accepts a real delivery and rejects invalid signatures',
  async (language, runner) => {
    const program = runner.getProgram()
    const lacre = await startLacre('SQLite', { brand: 'Rumo-CRM' })
    const receiver = await startReceiver()
    const { id, secret: previousSecret } = await lacre.createEndpoint({ url: receiver.url })
    const { secret } = await lacre.requestJson('POST', `/v1/webhook_endpoints/${id}/rotate_secret`)
    await lacre.publishEvent({ data: { city: 'São Paulo' } })
    await receiver.waitForRequests()
    lacre.clock.shiftWallClock(-600_000)
    await lacre.requestJson('POST', `/v1/webhook_endpoints/${id}/test`)
    const [[body, header], staleRequest] = receiver.requests.map(({ body, headers }) => [
      body,
      headers['rumo-crm-signature'],
    ])

    const validCases = [secret, previousSecret].map((key) => [body, header, key])
    const invalidCases = [
      [`${body} `, header, secret],
      [body, header, 'another secret'],
      [body, header, ''],
      [body, '', secret],
      [body, `${header.split(',')[0]},v1=é`, secret],
      [...staleRequest, secret],
    ]
    const path = join(createTemporaryDirectory(), runner.file)
    writeFileSync(
      path,
      `${createTimestampedSnippets('Rumo-CRM-Signature')[language]}\n\n${runner.driverSource}\n`,
    )
    const results = JSON.parse(
      execFileSync(program, [path, JSON.stringify([...validCases, ...invalidCases])], { encoding: 'utf8' }),
    )
    expect(results).toEqual([...validCases.map(() => true), ...invalidCases.map(() => false)])
  },
)
