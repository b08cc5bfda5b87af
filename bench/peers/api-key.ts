/** Returns the Authorization header for the API key in the environment variable `name`. */
export function readBearerHeader(name: string): Record<string, string> {
  const key = process.env[name]
  if (!key) throw new Error(`Set ${name} to the API key of that peer.`)
  return { authorization: `Bearer ${key}` }
}
