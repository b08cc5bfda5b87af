import { Button } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { CodeBlock } from '../ui/code-block.tsx'
import { ConfirmDialog } from '../ui/dialog.tsx'
import { Notice } from '../ui/status.tsx'

// Components shared by API keys and portal links.

export function OneTimeCredential({
  label,
  text,
  action,
  onClose,
}: {
  label: string
  text: string
  action?: ReactNode
  onClose(): void
}): ReactNode {
  const { t } = useTranslation()
  return (
    <div className="section-stack">
      <Notice tone="warning">{t('keys.shownOnce')}</Notice>
      <CodeBlock kind="secret" label={label} text={text} />
      <div className="button-row">
        {action}
        <Button onClick={onClose}>{t('common.done')}</Button>
      </div>
    </div>
  )
}

export function RevokeButton({
  description,
  onConfirm,
}: {
  description: string
  onConfirm(): Promise<void>
}): ReactNode {
  const { t } = useTranslation()
  const [isOpen, { open, close }] = useDisclosure()
  return (
    <>
      <Button variant="default" size="xs" onClick={open}>
        {t('keys.revoke')}
      </Button>
      {isOpen && (
        <ConfirmDialog
          title={t('keys.revokeTitle')}
          submitLabel={t('keys.revoke')}
          onConfirm={onConfirm}
          onClose={close}
        >
          {description}
        </ConfirmDialog>
      )}
    </>
  )
}
