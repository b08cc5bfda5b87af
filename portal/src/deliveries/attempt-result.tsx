import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { Attempt } from '../api.ts'
import { type AttemptOutcome, describeAttempt } from '../i18n/attempt-message.ts'
import { CodeBlock } from '../ui/code-block.tsx'

/** Shows the advice for a failure, and the response body. */
export function AttemptResult({
  result,
}: {
  result: AttemptOutcome & Pick<Attempt, 'error_detail' | 'response_body'>
}): ReactNode {
  const { t } = useTranslation()
  return (
    <>
      {result.error && <p>{describeAttempt(result).advice}</p>}
      {(result.status_code === null || result.error_reason === 'redirect') && (
        <details className="technical-detail muted small">
          <summary>{t('deliveries.technicalDetail')}</summary>
          <p lang="en">{result.error_detail}</p>
        </details>
      )}
      {result.response_body && (
        <div>
          <p className="muted small">{t('deliveries.response')}</p>
          <CodeBlock label={t('deliveries.response')} text={result.response_body} />
        </div>
      )}
    </>
  )
}
