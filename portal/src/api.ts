export * from '../../src/sdk/api/index.ts'
