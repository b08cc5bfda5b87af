import { Button, Stack } from '@mantine/core'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { CreatedEndpoint, Rotation, Scheme } from '../api.ts'
import { formatTime } from '../format.ts'
import { CodeBlock } from '../ui/code-block.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { Notice } from '../ui/status.tsx'
import { VerificationGuide } from './verification-guide.tsx'

interface SecretDialogProps {
  title: string
  schemes: Scheme[]
  keys: Rotation | CreatedEndpoint
  onClose(): void
}

export function SecretDialog({ title, schemes, keys, onClose }: SecretDialogProps): ReactNode {
  const { t } = useTranslation()
  const expiry = keys.previous_secret_expires_at
  return (
    <Dialog title={title} size={720} onClose={onClose}>
      <div className="section-stack">
        <Notice tone="warning" title={t('secret.shownOnce')}>
          <p>
            {t('secret.shownOnceHint')} {expiry && t('secret.previousExpiry', { time: formatTime(expiry) })}
          </p>
        </Notice>
        {(['secret', 'standard_secret', 'public_key'] as const).map(
          (name) =>
            keys[name] && (
              <Stack key={name} gap={6}>
                <h3>{t(`secret.${name}`)}</h3>
                <CodeBlock kind="secret" label={t(`secret.${name}`)} text={keys[name]} />
              </Stack>
            ),
        )}
        <Stack gap={2}>
          <h3>{t('verify.title')}</h3>
          <VerificationGuide schemes={schemes} />
        </Stack>
        <div className="button-row">
          <Button onClick={onClose}>{t('secret.saved')}</Button>
        </div>
      </div>
    </Dialog>
  )
}
