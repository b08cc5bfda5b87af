import { unescape as percentDecode } from 'node:querystring'

/** The percent-decoded user name and password of a URL, or null if it has neither. */
export function getUrlCredentials({ username, password }: URL): { user: string; pass: string } | null {
  return username || password ? { user: percentDecode(username), pass: percentDecode(password) } : null
}

/** `user:password` from `url` in base64, or null if it has neither. */
export function encodeBasicCredentials(url: URL): string | null {
  const credentials = getUrlCredentials(url)
  return credentials && Buffer.from(`${credentials.user}:${credentials.pass}`).toString('base64')
}
