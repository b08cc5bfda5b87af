import './install.mjs'
import { fileURLToPath } from 'node:url'
import { buildSync } from 'esbuild'
import { register } from 'tsx/esm/api'

// The measured programs are bundled to JavaScript, so that no loader adds to their memory or CPU time.
buildSync({
  absWorkingDir: fileURLToPath(new URL('.', import.meta.url)),
  entryPoints: ['programs/*.ts'],
  outdir: 'dist',
  bundle: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
})

register()
await import('./main.ts')
