import { Ajv2020 } from 'ajv/dist/2020.js'
import addFormats from 'ajv-formats'
import { expect } from 'vitest'

/** Returns a function that asserts that a route's response conforms to the server's OpenAPI document. */
export async function createOpenApiAssertion(lacre) {
  const document = await lacre.requestJson('GET', '/openapi.json')
  const ajv = addFormats(new Ajv2020({ strict: false })).addSchema(document, 'api')
  const reasons = document['x-problem-codes'].flatMap((entry) => entry.reasons)
  return ({ method, path }, { status, headers, body, text }) => {
    const label = `${method} ${path} returned ${status} ${text.slice(0, 300)}`
    const { responses } = document.paths[path][method.toLowerCase()]
    const responseKey = [String(status), `${String(status)[0]}XX`].find(
      (candidateKey) => responses[candidateKey],
    )
    expect(responseKey, label).toBeDefined()
    if (!responses[responseKey].content) return expect(text, label).toBe('')

    const mediaType = headers.get('content-type').split(';')[0]
    expect(Object.keys(responses[responseKey].content), label).toContain(mediaType)
    const pointerSegments = [
      'paths',
      path,
      method.toLowerCase(),
      'responses',
      responseKey,
      'content',
      mediaType,
      'schema',
    ]
    const validate = ajv.getSchema(
      `api#/${pointerSegments.map((segment) => encodeURIComponent(segment.replaceAll('/', '~1'))).join('/')}`,
    )
    expect(validate(body ?? text) ? [] : validate.errors, label).toEqual([])
    if (status < 400) return
    const { params } = reasons.find(({ reason }) => reason === body.reason)
    expect(Object.keys(body.params).sort(), label).toEqual(Object.keys(params).sort())
  }
}
