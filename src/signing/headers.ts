import { STANDARD_HEADERS, SVIX_HEADERS } from './standard.ts'
import { ATTEMPT_HEADER, ID_HEADER, LEGACY_HEADER } from './timestamped.ts'

/** The headers that Lacre sets under any brand, in lower case. `<Brand>-Signature` is not included. */
export const BUILT_IN_HEADERS = [
  'Content-Type',
  'User-Agent',
  ID_HEADER,
  ATTEMPT_HEADER,
  LEGACY_HEADER,
  ...Object.values(STANDARD_HEADERS),
  ...Object.values(SVIX_HEADERS),
].map((name) => name.toLowerCase())
