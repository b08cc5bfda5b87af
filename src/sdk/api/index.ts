// The API client without the signature code, for the portal.
export { ApiClient } from './client.ts'
export { isApiError, LacreApiError } from './errors.ts'
export type { List } from './list.ts'
export type { OperationQuery } from './transport.ts'
export type * from './types.ts'
