import type { Content, OpenApiDocument, Operation } from '../../src/api/openapi/types.ts'

export interface PathOperation extends Operation {
  method: string
  path: string
}

export function listOperations({ paths }: OpenApiDocument): PathOperation[] {
  return Object.entries(paths).flatMap(([path, operationsByMethod]) =>
    Object.entries(operationsByMethod).map(([method, operation]) => ({
      ...operation,
      method: method.toUpperCase(),
      path,
    })),
  )
}

export function getSuccessResponse({ responses }: Operation): {
  status: string
  description: string
  content?: Content
} {
  const [status, response] = Object.entries(responses).find(([status]) => status.startsWith('2')) as [
    string,
    Operation['responses'][string],
  ]
  return { status, ...response }
}
