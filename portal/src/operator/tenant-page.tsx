import { NativeSelect, TextInput } from '@mantine/core'
import { useMutation, useQuery } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { Contact, Locale, Tenant } from '../api.ts'
import { ActivityCard } from '../charts/activity-card.tsx'
import { DeliveryHistory } from '../deliveries/delivery-history.tsx'
import { AddEndpointButton, EndpointList } from '../endpoints/endpoint-list.tsx'
import { LANGUAGE_OPTIONS } from '../i18n/setup.ts'
import { useSession } from '../session/session.ts'
import { Card } from '../ui/card.tsx'
import { Form } from '../ui/form.tsx'
import { PageHeader } from '../ui/page-header.tsx'
import { QueryResult } from '../ui/query-result.tsx'
import { RowEditor } from '../ui/row-editor.tsx'
import { Notice } from '../ui/status.tsx'
import { TabGroup } from '../ui/tab-group.tsx'
import { useFields } from '../ui/use-fields.ts'
import { EraseTenantCard } from './erase-tenant.tsx'
import { PortalLinks } from './portal-links.tsx'
import { PublishButton } from './publish-button.tsx'

function TenantProfile({ tenant }: { tenant: Tenant }): ReactNode {
  const { t, i18n } = useTranslation()
  const { api } = useSession()
  const saveMutation = useMutation({
    mutationFn: ({ name, contacts }: { name: string; contacts: Contact[] }) =>
      api.tenants.update(tenant.id, {
        name: name.trim() || null,
        contacts: contacts
          .map((contact) => ({ ...contact, email: contact.email.trim() }))
          .filter(({ email }) => email),
      }),
  })
  const { values, updateValues, getTextProps, getError } = useFields(
    { name: tenant.name ?? '', contacts: tenant.contacts },
    saveMutation.error,
  )
  return (
    <div className="card card-body narrow">
      <Form state={saveMutation} submitLabel={t('common.save')} onSubmit={() => saveMutation.mutate(values)}>
        <TextInput label={t('common.name')} {...getTextProps('name')} />
        <div>
          <b>{t('tenants.contacts')}</b>
          <p className="muted">{t('tenants.contactsHint')}</p>
        </div>
        <RowEditor<Contact>
          rows={values.contacts}
          emptyRow={{ email: '', locale: i18n.language as Locale }}
          addLabel={t('tenants.addContact')}
          error={getError('contacts')}
          onChange={(contacts) => updateValues({ contacts })}
        >
          {({ email, locale = 'en' }, updateRow) => (
            <>
              <TextInput
                type="email"
                label={t('tenants.email')}
                value={email}
                onChange={({ target }) => updateRow({ email: target.value })}
              />
              <NativeSelect
                label={t('common.language')}
                data={LANGUAGE_OPTIONS}
                value={locale}
                onChange={({ target }) => updateRow({ locale: target.value as Locale })}
              />
            </>
          )}
        </RowEditor>
        {saveMutation.isSuccess && saveMutation.variables === values && (
          <Notice tone="success" role="status" title={t('common.saved')} />
        )}
      </Form>
    </div>
  )
}

export function TenantPage({ id }: { id: string }): ReactNode {
  const { t } = useTranslation()
  const { api } = useSession()
  const query = useQuery({ queryKey: ['tenant', id], queryFn: () => api.tenants.get(id) })
  const endpoints = (
    <>
      <Card>
        <EndpointList filters={{ tenant: id }} />
      </Card>
      <ActivityCard tenant={id} />
    </>
  )
  return (
    <QueryResult query={query}>
      {(tenant) => (
        <>
          <PageHeader
            backLink={{ href: '/tenants', label: t('nav.tenants') }}
            title={tenant.name ?? id}
            description={tenant.name && <code>{id}</code>}
            actions={
              <>
                <PublishButton tenant={id} />
                <AddEndpointButton tenant={id} />
              </>
            }
          />
          {tenant.erasing && (
            <Notice tone="warning" title={t('erase.running')}>
              {t('erase.runningHint')}
            </Notice>
          )}
          <TabGroup
            tabs={[
              ['Endpoints', endpoints],
              [t('nav.deliveries'), <DeliveryHistory key="history" tenant={id} />],
              [t('links.title'), <PortalLinks key="links" tenant={id} />],
              [
                t('tenants.profile'),
                <>
                  <TenantProfile tenant={tenant} />
                  <EraseTenantCard tenant={tenant} />
                </>,
              ],
            ]}
          />
        </>
      )}
    </QueryResult>
  )
}
