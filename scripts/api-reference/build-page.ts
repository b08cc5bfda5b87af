// Writes the page that `GET /docs` returns. Its content security policy allows one inline stylesheet, and no script,
// style attribute or other file. The Markdown is generated again, so that the page always matches the built routes.
import { readFileSync, writeFileSync } from 'node:fs'
import { Marked } from 'marked'
import { buildOpenApiDocument } from '../../src/api/openapi/document.ts'
import { ROUTES } from '../../src/api/routes/index.ts'
import { toAnchor } from './markdown.ts'
import { renderApiReference } from './render.ts'

const REQUEST_LINE_PATTERN = /<code>(GET|POST|PUT|PATCH|DELETE) (\/[^<]*)<\/code>/g
const CONTENTS_PATTERN = /<h2 id="contents">.*?(?=<h2)/s

const marked = new Marked({
  renderer: {
    heading({ text, depth }) {
      const id = toAnchor(text)
      return `<h${depth} id="${id}"><a href="#${id}">${text}</a></h${depth}>\n`
    },
  },
})

function renderPage(markdown: string, stylesheet: string): string {
  const content = marked
    .parse(markdown, { async: false })
    .replace(REQUEST_LINE_PATTERN, '<code class="request-line"><b data-method="$1">$1</b> $2</code>')
    .replace(/<p>(?=<code class="request-line">)/g, '<p class="request-banner">')
    .replace(CONTENTS_PATTERN, '<nav aria-labelledby="contents">$&</nav>\n')
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>API reference</title>
<style>${stylesheet}</style>
</head>
<body>
<main>
${content}</main>
</body>
</html>
`
}

const markdown = renderApiReference(buildOpenApiDocument(ROUTES, ''))
// A browser normalizes line endings before it hashes the stylesheet.
const stylesheet = readFileSync(new URL('page.css', import.meta.url), 'utf8').replaceAll('\r\n', '\n')
writeFileSync(new URL('../../dist/api-reference.html', import.meta.url), renderPage(markdown, stylesheet))
