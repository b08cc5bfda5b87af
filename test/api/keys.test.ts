import { describe, expect, test } from 'vitest'
import { ENGINES } from '../support/engines.ts'
import { startLacre } from '../support/lacre.ts'
import { INVALID_KEY_PROBLEM, LINK_EXPIRED_PROBLEM, matchInvalidValue } from './problem-matcher.ts'

const getToken = ({ url }) => new URLSearchParams(new URL(url).hash.slice(1)).get('token')

describe.each(ENGINES)('on %s', (engine) => {
  test('a key is returned once, and stops working as soon as it is deleted', async () => {
    const lacre = await startLacre(engine)
    const { key, ...storedKey } = await lacre.requestJson('POST', '/v1/api_keys', { role: 'admin' })
    expect((await lacre.authenticateWith(key).requestJson('GET', '/v1/api_keys')).data).toEqual([storedKey])
    await lacre.requestJson('DELETE', `/v1/api_keys/${storedKey.id}`)
    expect(await lacre.authenticateWith(key).sendRequest('GET', '/v1/events')).toMatchObject(
      INVALID_KEY_PROBLEM,
    )
  })

  test('an admin key has no tenant, and a manager or viewer key must have one', async () => {
    const lacre = await startLacre(engine)
    for (const [keyInput, reason] of [
      [{ role: 'admin', tenant: 'acme' }, 'tenant_not_allowed_for_role'],
      [{ role: 'manager' }, 'tenant_required_for_role'],
      [{ role: 'viewer', tenant: null }, 'tenant_required_for_role'],
    ])
      expect(await lacre.sendRequest('POST', '/v1/api_keys', keyInput)).toMatchObject(
        matchInvalidValue(reason, 'tenant', { role: keyInput.role }),
      )
  })

  test("an omitted tenant is the key's tenant, or default if the key has none", async () => {
    const lacre = await startLacre(engine)
    const createClient = async (keyInput) =>
      lacre.authenticateWith((await lacre.requestJson('POST', '/v1/api_keys', keyInput)).key)
    const getEventTenant = async ({ id }) => (await lacre.requestJson('GET', `/v1/events/${id}`)).tenant
    const [boundClient, unboundClient] = [
      await createClient({ role: 'publish', tenant: 'acme' }),
      await createClient({ role: 'publish' }),
    ]
    expect(await getEventTenant(await boundClient.publishEvent())).toBe('acme')
    expect(await getEventTenant(await boundClient.publishEvent({ tenant: 'acme' }))).toBe('acme')
    expect(await getEventTenant(await unboundClient.publishEvent())).toBe('default')
    expect(await getEventTenant(await unboundClient.publishEvent({ tenant: 'other' }))).toBe('other')
    const manager = await createClient({ role: 'manager', tenant: 'acme' })
    expect(await manager.createEndpoint({ url: 'https://not-yet.test/' })).toMatchObject({ tenant: 'acme' })
  })

  test('a portal link works until it expires or is revoked', async () => {
    const lacre = await startLacre(engine, { publicUrl: 'https://hooks.test/base/' })
    const tenant = 'loja/são paulo'
    const linksPath = `/v1/tenants/${encodeURIComponent(tenant)}/portal_links`
    const shortLink = await lacre.requestJson('POST', linksPath, {
      role: 'viewer',
      locale: 'pt-BR',
      expires_in_seconds: 600,
    })
    const defaultLink = await lacre.requestJson('POST', linksPath)
    const getCaller = (link) => lacre.authenticateWith(getToken(link)).sendRequest('GET', '/v1/me')
    expect(shortLink.url).toMatch(/^https:\/\/hooks\.test\/base\/portal\/#/)
    expect((await getCaller(shortLink)).body).toMatchObject({
      tenant,
      role: 'viewer',
      expires_at: shortLink.expires_at,
    })

    lacre.clock.advanceTime(600_000)
    expect(await getCaller(shortLink)).toMatchObject(LINK_EXPIRED_PROBLEM)
    expect((await getCaller(defaultLink)).body).toMatchObject({ tenant, role: 'manager' })
    await lacre.requestJson('DELETE', `${linksPath}/${defaultLink.id}`)
    expect(await getCaller(defaultLink)).toMatchObject(INVALID_KEY_PROBLEM)
  })
})
