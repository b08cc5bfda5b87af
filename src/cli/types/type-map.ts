import { compile } from 'json-schema-to-typescript'
import { getErrorMessage } from '../../lib/errors.ts'
import type { EventType } from '../../sdk/api/types.ts'
import { printMessage } from '../output.ts'
import { escapeCommentText, sanitizeSchema } from './sanitize-schema.ts'

const BANNER = '// Written by `lacre types` from the catalogue of event types. Do not edit.'
const COMPILE_OPTIONS = {
  bannerComment: '',
  ignoreMinAndMaxItems: true,
  style: { semi: false, singleQuote: true },
  $refOptions: { resolve: { external: false, file: false, http: false } },
} as const

function indentCode(code: string): string {
  return code.trimEnd().replace(/^(?=.)/gm, '  ')
}

function allocateNamespace(type: string, usedNames: Set<string>): string {
  const nameParts = type.match(/[a-z\d]+/gi) ?? []
  const pascalCaseName = nameParts.map((part) => part.charAt(0).toUpperCase() + part.slice(1)).join('')
  const baseName = /^[A-Z]/.test(pascalCaseName) ? pascalCaseName : `Event${pascalCaseName}`
  let name = baseName
  for (let suffix = 2; usedNames.has(name); suffix++) name = `${baseName}_${suffix}`
  usedNames.add(name)
  return name
}

async function compileDeclarations({ name, schema }: EventType): Promise<string | undefined> {
  if (schema === null) return undefined
  try {
    return await compile(sanitizeSchema(schema), 'Data', COMPILE_OPTIONS)
  } catch (error) {
    printMessage(`warning: the data of ${name} is typed as unknown: ${getErrorMessage(error).split('\n')[0]}`)
    return undefined
  }
}

/**
 * Generates a module that exports `Events`. Each schema has its own namespace, to prevent name collisions.
 */
export async function generateTypeMap(catalogue: AsyncIterable<EventType>): Promise<string> {
  const usedNames = new Set(['Events'])
  const members: string[] = []
  const namespaces: string[] = []
  for await (const type of catalogue) {
    const declarations = await compileDeclarations(type)
    const namespace = declarations && allocateNamespace(type.name, usedNames)
    if (declarations)
      namespaces.push(`export declare namespace ${namespace} {\n${indentCode(declarations)}\n}`)
    if (type.description)
      members.push(`/** ${escapeCommentText(type.description).replaceAll('\n', '\n * ')} */`)
    members.push(`${JSON.stringify(type.name)}: ${namespace ? `${namespace}.Data` : 'unknown'}`)
  }
  if (members.length === 0) printMessage('The catalogue is empty. Add a type with: lacre event-types put')
  return [BANNER, `export interface Events {\n${indentCode(members.join('\n'))}\n}`, ...namespaces].join(
    '\n\n',
  )
}
