// Packs the built SDK alone as `lacre-sdk`, into the directory in the first argument or the project's root.
import { execFileSync } from 'node:child_process'
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, posix, resolve } from 'node:path'
import { marked } from 'marked'
import { PROJECT_ROOT } from './run.mjs'

const { version, license, type, engines, exports, imports } = JSON.parse(
  readFileSync(join(PROJECT_ROOT, 'package.json'), 'utf8'),
)
const manifest = {
  name: 'lacre-sdk',
  version,
  description: 'Verify and handle webhooks sent by Lacre. No dependencies.',
  license,
  type,
  engines,
  sideEffects: false,
  main: exports['./sdk'].require.node,
  exports: { '.': exports['./sdk'], './package.json': './package.json' },
  imports: { '#crypto': imports['#crypto'] },
}
const builtDirectories = ['sdk', 'signing'].flatMap((name) => [`dist/${name}`, `dist/cjs/${name}`])

/** From the name of a page in docs/ to its name in the tarball. */
const PACKED_PAGES = new Map([
  ['sdk.md', 'README.md'],
  ['receivers.md', 'receivers.md'],
  ['receivers.pt-BR.md', 'receivers.pt-BR.md'],
])

/** Points links at the packed pages. A link or image whose file is not packed is replaced by its text. */
function rewriteLinks(markdown) {
  let rewritten = markdown
  marked.walkTokens(marked.lexer(markdown), ({ type, raw, href, text }) => {
    if ((type !== 'link' && type !== 'image') || href.startsWith('#') || URL.canParse(href)) return
    const [path, anchor] = href.split('#')
    const packedName = PACKED_PAGES.get(posix.normalize(path))
    const replacement = packedName ? `[${text}](${packedName}${anchor ? `#${anchor}` : ''})` : text
    rewritten = rewritten.replaceAll(raw, () => replacement)
  })
  return rewritten
}

const stagingDirectory = mkdtempSync(join(tmpdir(), 'lacre-sdk-'))
try {
  for (const path of [...builtDirectories, 'dist/cjs/package.json', 'LICENSE']) {
    cpSync(join(PROJECT_ROOT, path), join(stagingDirectory, path), { recursive: true })
  }
  for (const [page, name] of PACKED_PAGES) {
    writeFileSync(
      join(stagingDirectory, name),
      rewriteLinks(readFileSync(join(PROJECT_ROOT, 'docs', page), 'utf8')),
    )
  }
  writeFileSync(join(stagingDirectory, 'package.json'), JSON.stringify(manifest, null, 2))
  const destination = resolve(process.argv[2] ?? PROJECT_ROOT)
  execFileSync('npm', ['pack', '--loglevel=warn', '--pack-destination', destination], {
    cwd: stagingDirectory,
    stdio: 'inherit',
  })
} finally {
  rmSync(stagingDirectory, { recursive: true, force: true })
}
