import { Button, TextInput } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useLocation } from 'wouter'
import type { Tenant } from '../api.ts'
import { useSession } from '../session/session.ts'
import { Card } from '../ui/card.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { Form } from '../ui/form.tsx'
import { Notice } from '../ui/status.tsx'
import { useFields } from '../ui/use-fields.ts'
import { rejectField } from '../validation.ts'

function EraseDialog({ tenant: { id, name }, onClose }: { tenant: Tenant; onClose(): void }): ReactNode {
  const { t } = useTranslation()
  const { api } = useSession()
  const [, navigate] = useLocation()
  const eraseMutation = useMutation({
    mutationFn: async (confirmationId: string) =>
      confirmationId.trim() === id.trim() ? api.tenants.erase(id) : rejectField('id', 'tenantIdMismatch'),
    onSuccess: () => navigate('/tenants', { replace: true }),
    meta: { navigatesAway: true },
  })
  const { values, getTextProps } = useFields({ id: '' }, eraseMutation.error)
  return (
    <Dialog title={t('erase.title', { name: name ?? id })} onClose={onClose}>
      <Form
        state={eraseMutation}
        submitLabel={t('erase.open')}
        isDangerous
        onSubmit={() => eraseMutation.mutate(values.id)}
        onCancel={onClose}
      >
        <p>{t('erase.description')}</p>
        <Notice tone="warning">{t('erase.warning')}</Notice>
        <TextInput
          label={t('erase.confirm')}
          description={<code>{id}</code>}
          autoCapitalize="none"
          data-autofocus
          {...getTextProps('id')}
        />
      </Form>
    </Dialog>
  )
}

export function EraseTenantCard({ tenant }: { tenant: Tenant }): ReactNode {
  const { t } = useTranslation()
  const [isOpen, { open, close }] = useDisclosure()
  return (
    <div className="narrow">
      <Card
        title={t('erase.open')}
        description={t('erase.description')}
        actions={
          <Button variant="filled" color="red" onClick={open}>
            {t('erase.open')}
          </Button>
        }
      />
      {isOpen && <EraseDialog tenant={tenant} onClose={close} />}
    </div>
  )
}
