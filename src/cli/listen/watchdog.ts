// A separate process that deletes the temporary endpoint if `lacre listen` exits without deleting it.
import { once } from 'node:events'
import { ApiClient } from '../../sdk/api/client.ts'
import { deleteTemporaryEndpoints } from './temporary-endpoint.ts'

const [baseUrl, tenant = '', description] = process.argv.slice(2)

// The operating system closes this pipe when the parent exits, even on SIGKILL.
await once(process.stdin.resume(), 'close')
const client = new ApiClient({ baseUrl, apiKey: process.env.LACRE_API_KEY, maxRetries: 10 })
await deleteTemporaryEndpoints(client, tenant, (endpoint) => endpoint.description === description)
