import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { brotliCompressSync, constants, gzipSync } from 'node:zlib'
import react from '@vitejs/plugin-react'
import { defineConfig, type Plugin } from 'vite'

/** Compresses at build time, so that the server does not compress per request. */
const precompressPlugin: Plugin = {
  name: 'precompress',
  writeBundle({ dir: outputDirectory = '' }, bundle) {
    for (const fileName of Object.keys(bundle)) {
      const path = join(outputDirectory, fileName)
      const bytes = readFileSync(path)
      writeFileSync(`${path}.gz`, gzipSync(bytes, { level: 9 }))
      writeFileSync(
        `${path}.br`,
        brotliCompressSync(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 9 } }),
      )
    }
  },
}

export default defineConfig({
  base: './',
  logLevel: 'warn',
  plugins: [react(), precompressPlugin],
  build: {
    outDir: '../dist/portal',
    emptyOutDir: true,
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 800,
    reportCompressedSize: false,
    // The bundle includes third-party code, so it must include the licences.
    license: { fileName: 'licenses.md' },
  },
})
