export { toFastify } from './adapters/fastify.ts'
export { toFetch } from './adapters/fetch.ts'
export { type LambdaEvent, type LambdaResult, toLambda } from './adapters/lambda.ts'
export { toExpress, toNode } from './adapters/node.ts'
export { ApiClient } from './api/client.ts'
export { type ApiErrorCode, isApiError, LacreApiError } from './api/errors.ts'
export type { List, Page } from './api/list.ts'
export type { EventInput, EventTypeDefinition } from './api/request-bodies.ts'
export type { CallOptions, ClientOptions } from './api/transport.ts'
export type * as Api from './api/types.ts'
export type { RawBody } from './bytes.ts'
export type { Finding } from './corrections.ts'
export { memoryStore } from './dedup/memory.ts'
export { type PostgresClient, type PostgresDedupStore, postgresStore } from './dedup/postgres.ts'
export { type RedisClient, redisStore } from './dedup/redis.ts'
export type { ClaimResult, DedupStore } from './dedup/store.ts'
export { diagnose } from './diagnose.ts'
export { type FailureReason, LacreSignatureVerificationError } from './errors.ts'
export type { AnyEvents, PublishedEvent, TestEvent, WebhookEvent } from './events.ts'
export {
  createHandler,
  type Delivery,
  type HandlerAnswer,
  type HandlerOptions,
  type HandlerRequest,
  type WebhookHandler,
} from './handler/create-handler.ts'
export { Lacre, type LacreOptions } from './lacre.ts'
export { type SignOptions, signRequest } from './sign-request.ts'
export { constructEvent, type VerifyOptions } from './verify/construct-event.ts'
export type { HeaderValue, RequestHeaders } from './verify/headers.ts'
export type { Secrets } from './verify/keys.ts'
export { constructLegacyEvent } from './verify/legacy.ts'
export { type RequestOptions, type VerifiedRequest, verifyRequest } from './verify/verify-request.ts'
export type { Webhooks } from './webhooks.ts'
