// Builds dist/cjs, which `require` loads. The SDK gets a CommonJS bundle, since receivers also run under
// loaders that cannot require an ES module, such as Jest's. The other entry points re-export the ES modules.
import { cpSync, readdirSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { buildSync } from 'esbuild'

export function buildCommonJs(distDirectory) {
  const outputDirectory = join(distDirectory, 'cjs')
  const isDeclarationOrDirectory = (path) => path.endsWith('.d.ts') || statSync(path).isDirectory()
  for (const name of readdirSync(distDirectory))
    cpSync(join(distDirectory, name), join(outputDirectory, name), {
      recursive: true,
      filter: isDeclarationOrDirectory,
    })
  for (const [platform, name] of Object.entries({ node: 'index.js', browser: 'web.js' })) {
    const outfile = join(outputDirectory, 'sdk', name)
    buildSync({
      entryPoints: [join(distDirectory, 'sdk/index.js')],
      outfile,
      bundle: true,
      format: 'cjs',
      platform,
    })
  }
  for (const entry of ['index.js', 'outbox.js']) {
    writeFileSync(join(outputDirectory, entry), `module.exports = require('../${entry}')\n`)
  }
  writeFileSync(join(outputDirectory, 'package.json'), JSON.stringify({ type: 'commonjs' }))
}
