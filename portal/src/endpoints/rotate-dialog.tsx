import { NativeSelect } from '@mantine/core'
import { useMutation } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import type { Endpoint } from '../api.ts'
import { config } from '../config.ts'
import { DAY_SECONDS, formatDuration, HOUR_SECONDS } from '../format.ts'
import { useSession } from '../session/session.ts'
import { Dialog } from '../ui/dialog.tsx'
import { Form } from '../ui/form.tsx'
import { Notice } from '../ui/status.tsx'
import { SecretDialog } from './secret-dialog.tsx'

export function RotateDialog({ endpoint, onClose }: { endpoint: Endpoint; onClose(): void }): ReactNode {
  const { t } = useTranslation()
  const { api } = useSession()
  const defaultOverlapSeconds = config.rotation_overlap_seconds
  const [overlap_seconds, setOverlap] = useState(defaultOverlapSeconds)
  const rotateMutation = useMutation({
    mutationFn: () => api.endpoints.rotateSecret(endpoint.id, { overlap_seconds }),
  })
  if (rotateMutation.data)
    return (
      <SecretDialog
        title={t('rotate.completed')}
        schemes={endpoint.schemes}
        keys={rotateMutation.data}
        onClose={onClose}
      />
    )

  const overlapOptions = [
    ...new Set([0, HOUR_SECONDS, DAY_SECONDS, 3 * DAY_SECONDS, 7 * DAY_SECONDS, defaultOverlapSeconds]),
  ].sort((left, right) => left - right)
  const formatOverlap = (seconds: number): string =>
    seconds === 0 ? t('rotate.immediately') : t('rotate.afterOverlap', { duration: formatDuration(seconds) })
  return (
    <Dialog title={t('rotate.open')} onClose={onClose}>
      <Form
        state={rotateMutation}
        submitLabel={t('rotate.open')}
        isDangerous={overlap_seconds === 0}
        onSubmit={rotateMutation.mutate}
        onCancel={onClose}
      >
        <p>{t('rotate.description')}</p>
        <NativeSelect
          label={t('rotate.expiry')}
          data={overlapOptions.map((seconds) => ({ value: String(seconds), label: formatOverlap(seconds) }))}
          value={overlap_seconds}
          onChange={(event) => setOverlap(Number(event.target.value))}
        />
        <Notice tone={overlap_seconds === 0 ? 'warning' : 'neutral'} role="status">
          {overlap_seconds === 0
            ? t('rotate.immediateEffect')
            : t('rotate.overlapEffect', { duration: formatDuration(overlap_seconds) })}
        </Notice>
      </Form>
    </Dialog>
  )
}
