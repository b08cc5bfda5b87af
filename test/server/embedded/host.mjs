// A program that embeds Lacre. It exits only if close() leaves no active handle.
import { once } from 'node:events'
import { createLacre } from 'lacre'

const { url, ...options } = JSON.parse(process.argv[2])
const lacre = await createLacre({ ...options, port: 0, allowNetwork: ['127.0.0.1'] })
await fetch(`${await lacre.listen()}/readyz`)
await lacre.api.endpoints.create({ url })
await lacre.publishBatch(['succeeded', 'failed', 'slow'].map((type) => ({ type, data: null })))
await lacre.api.events.list().page()

await once(process.stdin.resume(), 'end')
const closed = lacre.close()
console.log('closing')
await closed
