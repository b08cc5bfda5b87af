import { startPostgres } from './postgres-server.ts'

/** Runs once before all tests. A test that restarts or disconnects its database starts a dedicated server. */
export default async function setUpPostgres(project) {
  const server = await startPostgres({ max_connections: 300, fsync: 'off' })
  project.provide('postgresUrl', server.url)
  return () => server.close()
}
