import { type Browser, chromium } from 'playwright-core'
import { ensureSystemProgram } from '../../scripts/system-program.mjs'

const CHROMIUM_ARGS = [
  '--disable-gpu',
  '--disable-quic',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
]

/** Launches the system's Chromium, which resolves no host but 127.0.0.1. */
export function launchChromium(): Promise<Browser> {
  return chromium.launch({ executablePath: ensureSystemProgram('chromium'), args: CHROMIUM_ARGS })
}
