import { generateSigningSecret } from '../../delivery/request/signing-keys.ts'
import { LIMITS } from '../../domain/limits.ts'
import { Problem } from '../../domain/problem.ts'
import { SECOND } from '../../lib/clock.ts'
import type { CallContext } from '../service.ts'
import { saveEndpointVersion } from './save-version.ts'
import { type SecretView, toEndpointView, toSecretView } from './view.ts'

interface Rotation extends SecretView {
  public_key?: string
  previous_secret_expires_at: string | null
}

export async function rotateSecret(
  call: CallContext,
  id: string,
  input: { overlap_seconds?: number },
): Promise<Rotation> {
  const overlapMs =
    input.overlap_seconds === undefined
      ? call.service.settings.rotationOverlap
      : input.overlap_seconds * SECOND
  const endpoint = await saveEndpointVersion(call, id, 'endpoint.rotated', input, (currentEndpoint, now) => {
    const previousSecrets = overlapMs === 0 ? [] : currentEndpoint.credentials.secrets
    if (previousSecrets.length >= LIMITS.secrets) {
      throw new Problem('too_many_secrets', { limit: LIMITS.secrets })
    }
    const expiringSecrets = previousSecrets.map((secret) => ({
      ...secret,
      expires_at: secret.expires_at ?? now + overlapMs,
    }))
    return {
      ...currentEndpoint,
      credentials: { ...currentEndpoint.credentials, secrets: [generateSigningSecret(), ...expiringSecrets] },
    }
  })
  const { public_key, previous_secret_expires_at } = toEndpointView(endpoint, endpoint.updated_at)
  return { ...toSecretView(endpoint), ...(public_key && { public_key }), previous_secret_expires_at }
}
