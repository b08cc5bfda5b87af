// Kills itself while it handles an event and holds the claim.
import Redis from 'ioredis'
import { createHandler, postgresStore, redisStore, signRequest } from 'lacre/sdk'
import pg from 'pg'

const [url, body] = process.argv.slice(2)
const store = url.startsWith('redis:')
  ? redisStore(new Redis(url))
  : postgresStore(new pg.Pool({ connectionString: url }))
const handler = createHandler({
  secret: 'secret',
  store,
  claimSeconds: 3,
  onEvent: () => process.kill(process.pid, 'SIGKILL'),
})
await handler({ method: 'POST', headers: await signRequest(body, 'secret'), body: () => body })
