import { readFile, stat } from 'node:fs/promises'
import type { PortalConfig } from '../domain/portal-config.ts'
import { KIB } from '../lib/bytes.ts'
import { SECOND } from '../lib/clock.ts'
import { getErrorCode, StartError } from '../lib/errors.ts'
import type { Settings } from '../settings/table.ts'
import { getSignatureHeaderName } from '../signing/timestamped.ts'

const MAX_LOGO_BYTES = 512 * KIB
/** The type is detected from the content, because a file extension does not prove that a browser can render it. */
const IMAGE_TYPES: [type: string, signature: RegExp][] = [
  ['image/png', /^\x89PNG/],
  ['image/jpeg', /^\xff\xd8\xff/],
  ['image/webp', /^RIFF.{4}WEBP/s],
  ['image/svg+xml', /^(?!.*<html\b).*<svg\s[^<>]*xmlns\s*=/is],
]

interface Logo {
  type: string
  bytes: Buffer
}

export function buildPortalConfig(settings: Settings): PortalConfig {
  return {
    name: settings.brandName ?? settings.brand,
    color: settings.brandColor,
    has_logo: settings.brandLogo !== null,
    signature_header: getSignatureHeaderName(settings.brand),
    rotation_overlap_seconds: Math.ceil(settings.rotationOverlap / SECOND),
    timeout_seconds: settings.timeout / SECOND,
    retry_schedule: settings.retrySchedule.map((delayMs) => delayMs / SECOND),
    disable_after_seconds: settings.disableAfter / SECOND,
  }
}

export async function readLogo(path: string): Promise<Logo> {
  const throwLogoError = (reason: string): never => {
    throw new StartError(`Cannot use ${JSON.stringify(path)} as --brand-logo: ${reason}.`)
  }
  const throwReadError = (error: unknown): never =>
    throwLogoError(
      getErrorCode(error) === 'ENOENT'
        ? 'there is no such file'
        : `it cannot be read (${getErrorCode(error)})`,
    )

  const stats = await stat(path).catch(throwReadError)
  if (!stats.isFile()) throwLogoError('it is not a file')
  if (stats.size > MAX_LOGO_BYTES) throwLogoError(`it is over ${MAX_LOGO_BYTES / KIB} KiB`)
  const bytes = await readFile(path).catch(throwReadError)
  const content = bytes.toString('latin1')
  const [type] =
    IMAGE_TYPES.find(([, signature]) => signature.test(content)) ??
    throwLogoError('it is not a PNG, JPEG or WebP image, or an SVG in UTF-8 with an xmlns attribute')
  return { type, bytes }
}
