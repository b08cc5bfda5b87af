import type { PortalConfig } from '../../src/domain/portal-config.ts'

const DEFAULT_BRAND_COLOR = '#4f46e5'

/** Populated by `loadConfig` before any page renders. */
export const config = {} as PortalConfig

/** Returns white or black, whichever contrasts more with `hex` by WCAG relative luminance. */
function getContrastingTextColor(hex: string): string {
  const luminance = [0.2126, 0.7152, 0.0722].reduce((sum, weight, index) => {
    const channel = Number.parseInt(hex.slice(1 + index * 2, 3 + index * 2), 16) / 255
    return sum + weight * (channel <= 0.04045 ? channel / 12.92 : ((channel + 0.055) / 1.055) ** 2.4)
  }, 0)
  return luminance > 0.179 ? '#000' : '#fff'
}

export function applyBrandColor(color = DEFAULT_BRAND_COLOR): void {
  const { style } = document.documentElement
  style.setProperty('--brand', color)
  style.setProperty('--on-brand', getContrastingTextColor(color))
}

export async function loadConfig(): Promise<void> {
  const response = await fetch('config.json')
  if (!response.ok) throw new Error(`GET config.json returned status ${response.status}.`)
  Object.assign(config, await response.json())
  applyBrandColor(config.color ?? undefined)
  if (config.has_logo) document.querySelector('link[rel=icon]')?.setAttribute('href', 'logo')
}
