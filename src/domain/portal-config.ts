/** The settings that the portal loads before sign-in. All of them are public. */
export interface PortalConfig {
  name: string
  color: string | null
  has_logo: boolean
  signature_header: string
  rotation_overlap_seconds: number
  timeout_seconds: number
  retry_schedule: number[]
  disable_after_seconds: number
}
