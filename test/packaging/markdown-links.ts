import { readFileSync } from 'node:fs'
import { join, posix } from 'node:path'
import { marked } from 'marked'

/** The anchor that GitHub derives from the HTML of a heading. */
function toAnchor(headingHtml) {
  return headingHtml
    .replaceAll(/<[^>]*>|&#?\w+;/g, '')
    .toLowerCase()
    .replaceAll(/[^\p{L}\p{M}\p{N} _-]/gu, '')
    .replaceAll(' ', '-')
}

/** Reads the rendered HTML, which covers inline HTML and reference links, and excludes code. */
function parsePage(markdown) {
  const html = marked.parse(markdown)
  const findMatches = (pattern) => Array.from(html.matchAll(pattern), ([, value]) => value)
  const anchors = new Set(findMatches(/<\w[^>]*\s(?:id|name)="([^"]*)"/g))
  for (const baseAnchor of findMatches(/<h\d>(.*?)<\/h\d>/gs).map(toAnchor)) {
    let anchor = baseAnchor
    for (let suffix = 1; anchors.has(anchor); suffix++) anchor = `${baseAnchor}-${suffix}`
    anchors.add(anchor)
  }
  return { anchors, links: findMatches(/<\w[^>]*\s(?:href|src)="([^"]*)"/g).map(decodeURI) }
}

/**
 * Returns `page: link` for each relative link or image, in the Markdown pages among `files`, that leads to
 * no file or directory of `files`, or to no heading. `files` are relative to `rootDirectory`.
 */
export function findBrokenLinks(rootDirectory, files) {
  const pages = new Map(
    files
      .filter((filePath) => filePath.endsWith('.md'))
      .map((filePath) => [filePath, parsePage(readFileSync(join(rootDirectory, filePath), 'utf8'))]),
  )

  function isResolvable(page, link) {
    const [path, anchor] = link.split('#')
    if (path.startsWith('/')) return false
    const target = path === '' ? page : posix.join(posix.dirname(page), path).replace(/\/$/, '')
    if (anchor && pages.has(target)) return pages.get(target).anchors.has(anchor)
    return files.some((filePath) => filePath === target || filePath.startsWith(`${target}/`))
  }

  return [...pages].flatMap(([page, { links }]) =>
    links
      .filter((link) => !URL.canParse(link) && !isResolvable(page, link))
      .map((link) => `${page}: ${link}`),
  )
}
