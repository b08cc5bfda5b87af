import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { Scheme } from '../api.ts'
import { config } from '../config.ts'
import { CodeBlock } from '../ui/code-block.tsx'
import { TabGroup } from '../ui/tab-group.tsx'
import { createTimestampedSnippets } from './snippets.ts'

export function VerificationGuide({ schemes }: { schemes: Scheme[] }): ReactNode {
  const { t } = useTranslation()
  const header = config.signature_header
  return (
    <div>
      <p className="muted">{schemes.map((scheme) => t(`verify.${scheme}`, { header })).join(' ')}</p>
      {schemes.includes('timestamped') && (
        <TabGroup
          tabs={Object.entries(createTimestampedSnippets(header)).map(([language, text]) => [
            language,
            <CodeBlock key={language} kind="source" label={language} text={text} />,
          ])}
        />
      )}
    </div>
  )
}
