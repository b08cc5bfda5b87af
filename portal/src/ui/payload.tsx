import { Group, SegmentedControl, Stack } from '@mantine/core'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { CodeBlock } from './code-block.tsx'

const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|\s+/g
/** Indentation can multiply the length of deeply nested JSON, so longer text is not indented. */
const MAX_INDENTED_LENGTH = 100_000

/** Changes only whitespace. JSON.parse would round 9007199254740993 and turn 1.10 into 1.1. */
export function indentJson(json: string): string {
  let depth = 0
  const startLine = (depthChange: number): string => {
    depth += depthChange
    return `\n${'  '.repeat(depth)}`
  }
  return json.replace(JSON_TOKEN, (token) => {
    if (token === '{' || token === '[') return token + startLine(1)
    if (token === '}' || token === ']') return startLine(-1) + token
    if (token === ',') return token + startLine(0)
    return token === ':' ? ': ' : token.trim()
  })
}

export function Payload({ title, json }: { title: string; json: string }): ReactNode {
  const { t } = useTranslation()
  const [view, setView] = useState('exact')
  return (
    <Stack gap={8}>
      <Group justify="space-between">
        <h3>{title}</h3>
        {json.length <= MAX_INDENTED_LENGTH && (
          <SegmentedControl
            size="xs"
            aria-label={t('payload.view')}
            value={view}
            onChange={setView}
            data={(['exact', 'indented'] as const).map((value) => ({ value, label: t(`payload.${value}`) }))}
          />
        )}
      </Group>
      <CodeBlock label={title} text={view === 'exact' ? json : indentJson(json)} />
    </Stack>
  )
}
