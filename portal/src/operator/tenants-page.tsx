import { Button, TextInput } from '@mantine/core'
import { useDebouncedValue, useDisclosure } from '@mantine/hooks'
import { useMutation } from '@tanstack/react-query'
import { Building2, Plus, Search } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { Link, useLocation } from 'wouter'
import { getTenantPath, OPERATOR_TENANT } from '../paths.ts'
import { useSession } from '../session/session.ts'
import { Card, EmptyState } from '../ui/card.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { Form } from '../ui/form.tsx'
import { NoMatch } from '../ui/no-match.tsx'
import { PageHeader } from '../ui/page-header.tsx'
import { PaginatedList } from '../ui/paginated-list.tsx'
import { StatusBadge } from '../ui/status.tsx'
import { Table } from '../ui/table.tsx'
import { Time } from '../ui/time.tsx'
import { useFields } from '../ui/use-fields.ts'
import { rejectField, requirePathSegment } from '../validation.ts'

function NewTenantDialog({ onClose }: { onClose(): void }): ReactNode {
  const { t } = useTranslation()
  const { api } = useSession()
  const [, navigate] = useLocation()
  const saveMutation = useMutation({
    async mutationFn(input: { id: string; name: string }) {
      const id = requirePathSegment('id', input.id)
      // The update is an upsert, and would rename an existing tenant.
      for await (const existingTenant of api.tenants.list({ search: id, limit: 100 }))
        if (existingTenant.id === id) rejectField('id', 'duplicateTenant')
      return api.tenants.update(id, { name: input.name.trim() || undefined })
    },
    onSuccess: ({ id }) => navigate(getTenantPath(id)),
  })
  const { values, getTextProps, getError } = useFields({ id: '', name: '' }, saveMutation.error)
  return (
    <Dialog title={t('tenants.add')} onClose={onClose}>
      <Form
        state={saveMutation}
        submitLabel={t('common.save')}
        onSubmit={() => saveMutation.mutate(values)}
        onCancel={onClose}
      >
        <TextInput
          label={t('tenants.id')}
          description={t('tenants.idHint')}
          data-autofocus
          {...getTextProps('id')}
          error={getError('id') ?? getError('search')}
        />
        <TextInput label={t('common.name')} {...getTextProps('name')} />
      </Form>
    </Dialog>
  )
}

export function TenantsPage(): ReactNode {
  const { t } = useTranslation()
  const { api } = useSession()
  const [isAdding, { open, close }] = useDisclosure()
  const [input, setInput] = useState('')
  const [search] = useDebouncedValue(input.trim() || undefined, 250)
  return (
    <>
      <PageHeader
        title={t('nav.tenants')}
        description={t('tenants.description')}
        actions={
          <Button leftSection={<Plus size={16} />} onClick={open}>
            {t('tenants.add')}
          </Button>
        }
      />
      <Card>
        <div className="filters">
          <TextInput
            type="search"
            leftSection={<Search size={15} />}
            aria-label={t('tenants.search')}
            placeholder={t('tenants.search')}
            value={input}
            onChange={(event) => setInput(event.target.value)}
          />
        </div>
        <PaginatedList
          queryKey={['tenants', search]}
          listItems={(page) => api.tenants.list({ search, ...page })}
          empty={
            search ? (
              <NoMatch />
            ) : (
              <EmptyState icon={Building2} title={t('tenants.empty')} description={t('tenants.emptyHint')} />
            )
          }
        >
          {(rows) => (
            <Table
              rows={rows}
              columns={[
                {
                  title: t('common.name'),
                  renderCell: ({ id, name, erasing }) => (
                    <span className="tags">
                      <Link className="row-link" href={getTenantPath(id)}>
                        {id === OPERATOR_TENANT ? t('tenants.operator') : (name ?? id)}
                      </Link>
                      {erasing && <StatusBadge tone="warning">{t('erase.running')}</StatusBadge>}
                    </span>
                  ),
                },
                { title: 'ID', renderCell: ({ id }) => <code>{id}</code> },
                {
                  title: t('tenants.contacts'),
                  mobileLayout: 'hidden',
                  renderCell: ({ contacts }) => (
                    <div className="muted truncate">
                      {contacts.map(({ email }) => email).join(', ') || '–'}
                    </div>
                  ),
                },
                {
                  title: t('common.created'),
                  width: 185,
                  mobileLayout: 'hidden',
                  renderCell: ({ created_at }) => <Time time={created_at} />,
                },
              ]}
            />
          )}
        </PaginatedList>
      </Card>
      {isAdding && <NewTenantDialog onClose={close} />}
    </>
  )
}
