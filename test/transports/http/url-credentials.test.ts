import { expect, test } from 'vitest'
import { ENDPOINTS_PATH } from '../../support/endpoint-helpers.ts'
import { startLacre } from '../../support/lacre.ts'

// These URLs are only saved. None is dialled.

test('a reserved character in the credentials is rejected with the fix, and without the password', async () => {
  const lacre = await startLacre('SQLite')
  for (const password of [
    'a#hunter2',
    'a/hunter2',
    'a?hunter2',
    'a\\hunter2',
    '#hunter2',
    '/hunter2',
    '123#hunter2',
    'a@b#hunter2',
  ]) {
    const response = await lacre.sendRequest('POST', ENDPOINTS_PATH, {
      url: `https://user:${password}@web.test/`,
    })
    expect(response, password).toMatchObject({
      status: 422,
      body: {
        reason: 'url_credentials_not_encoded',
        field: 'url',
        detail: expect.stringContaining('percent-encode'),
      },
    })
    expect(JSON.stringify(response.body)).not.toContain('hunter2')
  }
})

test('encoded credentials, and an @ in a path or a query, are accepted', async () => {
  const lacre = await startLacre('SQLite')
  for (const url of [
    'https://user:a%23b@web.test/@me',
    'https://web.test:8443/@me',
    'https://web.test?to=a@b',
  ])
    expect(await lacre.sendRequest('POST', ENDPOINTS_PATH, { url }), url).toMatchObject({ status: 201 })
})
