import { hash } from 'node:crypto'
import { readFile } from 'node:fs/promises'

/** Written by scripts/api-reference/build-page.ts. The path is the same from src/api, dist/api and dist/cli. */
const PAGE_URL = new URL('../../dist/api-reference.html', import.meta.url)

interface ReferencePage {
  html: string
  headers: Record<string, string>
}

let cachedPage: ReferencePage | undefined

/** Allows the one inline stylesheet of `html`, by its hash, and nothing else. */
function buildContentSecurityPolicy(html: string): string {
  const stylesheet = /<style>(.*?)<\/style>/s.exec(html)?.[1] ?? ''
  return [
    "default-src 'none'",
    `style-src 'sha256-${hash('sha256', stylesheet, 'base64')}'`,
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join('; ')
}

/** The page loads no other file and links only to its own fragments, so it works under any path prefix. */
export async function loadReferencePage(): Promise<ReferencePage> {
  if (cachedPage) return cachedPage
  const html = await readFile(PAGE_URL, 'utf8')
  cachedPage = {
    html,
    headers: {
      'content-security-policy': buildContentSecurityPolicy(html),
      'referrer-policy': 'no-referrer',
    },
  }
  return cachedPage
}
