import type { ClaimResult, DedupStore } from './store.ts'

/** A client from `ioredis`, or a connected one from `redis`. */
export type RedisClient =
  | { call(command: string, ...args: string[]): Promise<unknown> }
  | { eval(script: string, options: { keys: string[]; arguments: string[] }): Promise<unknown> }

const CLAIM_SCRIPT = `
  if redis.call('SET', KEYS[1], 'claim:' .. ARGV[1], 'NX', 'PX', ARGV[2]) then return 'claimed' end
  return redis.call('GET', KEYS[1]) == 'done' and 'done' or 'busy'`
const COMPLETE_SCRIPT = `redis.call('SET', KEYS[1], 'done', 'PX', ARGV[1])`
const RELEASE_SCRIPT = `if redis.call('GET', KEYS[1]) == 'claim:' .. ARGV[1] then redis.call('DEL', KEYS[1]) end`

/** A store with one expiring key for each event. */
export function redisStore(
  client: RedisClient,
  { prefix = 'webhook:' }: { prefix?: string } = {},
): DedupStore {
  function runScript(script: string, id: string, ...args: string[]): Promise<unknown> {
    return 'call' in client
      ? client.call('eval', script, '1', prefix + id, ...args)
      : client.eval(script, { keys: [prefix + id], arguments: args })
  }

  return {
    async claim(id, token, ttlMs): Promise<ClaimResult> {
      return String(await runScript(CLAIM_SCRIPT, id, token, String(ttlMs))) as ClaimResult
    },
    async complete(id, ttlMs): Promise<void> {
      await runScript(COMPLETE_SCRIPT, id, String(ttlMs))
    },
    async release(id, token): Promise<void> {
      await runScript(RELEASE_SCRIPT, id, token)
    },
  }
}
