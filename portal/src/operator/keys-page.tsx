import { Button, TextInput } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { useMutation } from '@tanstack/react-query'
import { KeyRound, Plus } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { Role } from '../api.ts'
import { useSession } from '../session/session.ts'
import { Card, EmptyState } from '../ui/card.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { Form } from '../ui/form.tsx'
import { PageHeader } from '../ui/page-header.tsx'
import { PaginatedList } from '../ui/paginated-list.tsx'
import { RadioGroup } from '../ui/radio-group.tsx'
import { StatusBadge } from '../ui/status.tsx'
import { Table } from '../ui/table.tsx'
import { Time } from '../ui/time.tsx'
import { useFields } from '../ui/use-fields.ts'
import { OneTimeCredential, RevokeButton } from './credential-controls.tsx'

const ROLES: Role[] = ['publish', 'manager', 'viewer', 'admin']
const INITIAL_VALUES = { description: '', role: 'publish' as Role, tenant: '' }

function KeyDialog({ onClose }: { onClose(): void }): ReactNode {
  const { t } = useTranslation()
  const { api } = useSession()
  const createMutation = useMutation({
    mutationFn: ({ description, role, tenant }: typeof INITIAL_VALUES) =>
      api.apiKeys.create({
        role,
        description: description.trim() || null,
        tenant: (role !== 'admin' && tenant.trim()) || null,
      }),
  })
  const { values, updateValues, getTextProps } = useFields(INITIAL_VALUES, createMutation.error)
  return (
    <Dialog title={t(createMutation.data ? 'keys.created' : 'keys.add')} onClose={onClose}>
      {createMutation.data ? (
        <OneTimeCredential label={t('signIn.apiKey')} text={createMutation.data.key} onClose={onClose} />
      ) : (
        <Form
          state={createMutation}
          submitLabel={t('keys.add')}
          onSubmit={() => createMutation.mutate(values)}
          onCancel={onClose}
        >
          <TextInput label={t('common.description')} data-autofocus {...getTextProps('description')} />
          <RadioGroup
            label={t('keys.role')}
            value={values.role}
            onChange={(role) => updateValues({ role })}
            options={ROLES.map((value) => ({
              value,
              label: t(`roles.${value}`),
              description: t(`roles.${value}Hint`),
            }))}
          />
          {values.role !== 'admin' && (
            <TextInput
              label={t('tenants.id')}
              description={values.role === 'publish' && t('keys.tenantHint')}
              {...getTextProps('tenant')}
            />
          )}
        </Form>
      )}
    </Dialog>
  )
}

export function KeysPage(): ReactNode {
  const { t } = useTranslation()
  const { api, caller } = useSession()
  const [isAdding, { open, close }] = useDisclosure()
  return (
    <>
      <PageHeader
        title={t('keys.title')}
        description={t('keys.description')}
        actions={
          <Button leftSection={<Plus size={16} />} onClick={open}>
            {t('keys.add')}
          </Button>
        }
      />
      <Card>
        <PaginatedList
          queryKey={['keys']}
          listItems={api.apiKeys.list}
          empty={<EmptyState icon={KeyRound} title={t('keys.empty')} description={t('keys.emptyHint')} />}
        >
          {(rows) => (
            <Table
              rows={rows}
              columns={[
                {
                  title: t('common.description'),
                  width: '34%',
                  renderCell: ({ id, description }) => (
                    <>
                      <b>{description ?? t('keys.noDescription')}</b>
                      <div className="muted id truncate">{id}</div>
                    </>
                  ),
                },
                {
                  title: t('keys.role'),
                  renderCell: ({ role }) => <StatusBadge tone="neutral">{t(`roles.${role}`)}</StatusBadge>,
                },
                {
                  title: t('common.tenant'),
                  isLabelled: true,
                  renderCell: ({ tenant }) => tenant ?? <span className="muted">{t('endpoints.all')}</span>,
                },
                {
                  title: t('common.created'),
                  width: 185,
                  mobileLayout: 'hidden',
                  renderCell: ({ created_at }) => <Time time={created_at} />,
                },
                {
                  title: t('keys.revoke'),
                  isTitleHidden: true,
                  width: 120,
                  renderCell: ({ id }) =>
                    id === caller.id ? (
                      <span className="muted small">{t('keys.currentKey')}</span>
                    ) : (
                      <RevokeButton
                        description={t('keys.revokeDescription')}
                        onConfirm={() => api.apiKeys.delete(id)}
                      />
                    ),
                },
              ]}
            />
          )}
        </PaginatedList>
      </Card>
      {isAdding && <KeyDialog onClose={close} />}
    </>
  )
}
