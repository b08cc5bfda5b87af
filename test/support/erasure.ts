import { MINUTE } from '../../src/lib/clock.ts'
import { openStore } from '../../src/server/open-store.ts'
import { readSettings } from '../../src/settings/read.ts'

/** Begins the erasure of `tenant`, and disables the node's timers so that no periodic task advances it. */
export async function blockErasure(lacre, tenant: string) {
  const { store } = await openStore(readSettings(lacre.data), { holdsServerLock: false })
  lacre.clock.setTimer = () => () => {}
  lacre.clock.advanceTime(MINUTE)
  await lacre.requestJson('GET', '/v1/tenants')
  await store.beginErasure(tenant)
  await store.close()
}
