import { ensureSystemProgram } from '../../scripts/system-program.mjs'
import { findFreePort } from '../../test/support/free-port.ts'
import { spawnSubprocess, waitUntilListening } from '../harness/subprocess.ts'

export async function startRedis(settings: Record<string, string>): Promise<{ url: string; pid: number }> {
  const port = await findFreePort()
  const configuration = { bind: '127.0.0.1', port: `${port}`, ...settings }
  const args = Object.entries(configuration).flatMap(([name, value]) => [`--${name}`, value])
  const { pid } = await waitUntilListening(spawnSubprocess(ensureSystemProgram('redis-server'), args), port)
  return { url: `redis://127.0.0.1:${port}`, pid }
}
