import { Button, NativeSelect } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { useMutation } from '@tanstack/react-query'
import { ExternalLink, Link2 } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { Locale, PortalLink } from '../api.ts'
import { DAY_SECONDS, formatDuration, HOUR_SECONDS } from '../format.ts'
import { LANGUAGE_OPTIONS, LANGUAGES } from '../i18n/setup.ts'
import { useSession } from '../session/session.ts'
import { Card, EmptyState } from '../ui/card.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { Form } from '../ui/form.tsx'
import { PaginatedList } from '../ui/paginated-list.tsx'
import { RadioGroup } from '../ui/radio-group.tsx'
import { Table } from '../ui/table.tsx'
import { RelativeTime, Time } from '../ui/time.tsx'
import { useFields } from '../ui/use-fields.ts'
import { OneTimeCredential, RevokeButton } from './credential-controls.tsx'

const LIFETIME_OPTIONS_SECONDS = [HOUR_SECONDS, DAY_SECONDS, 7 * DAY_SECONDS, 30 * DAY_SECONDS]
const INITIAL_VALUES = {
  role: 'manager' as PortalLink['role'],
  locale: '' as Locale | '',
  lifetime: String(HOUR_SECONDS),
}

function LinkDialog({ tenant, onClose }: { tenant: string; onClose(): void }): ReactNode {
  const { t } = useTranslation()
  const { api } = useSession()
  const createMutation = useMutation({
    mutationFn: ({ role, locale, lifetime }: typeof INITIAL_VALUES) =>
      api.portalLinks.create(tenant, {
        role,
        locale: locale || undefined,
        expires_in_seconds: Number(lifetime),
      }),
  })
  const { values, updateValues, getTextProps } = useFields(INITIAL_VALUES, createMutation.error)
  const url = createMutation.data?.url
  return (
    <Dialog title={t(url ? 'links.created' : 'links.add')} onClose={onClose}>
      {url ? (
        <OneTimeCredential
          label={t('links.label')}
          text={url}
          onClose={onClose}
          action={
            <Button
              component="a"
              href={url}
              target="_blank"
              rel="noreferrer"
              variant="default"
              leftSection={<ExternalLink size={15} />}
            >
              {t('links.open')}
            </Button>
          }
        />
      ) : (
        <Form
          state={createMutation}
          submitLabel={t('links.add')}
          onSubmit={() => createMutation.mutate(values)}
          onCancel={onClose}
        >
          <RadioGroup
            label={t('keys.role')}
            value={values.role}
            onChange={(role) => updateValues({ role })}
            options={(['manager', 'viewer'] as const).map((value) => ({
              value,
              label: t(`roles.${value}`),
              description: t(`roles.${value}Hint`),
            }))}
          />
          <div className="columns">
            <NativeSelect
              label={t('common.language')}
              data={[{ value: '', label: t('links.browserLanguage') }, ...LANGUAGE_OPTIONS]}
              {...getTextProps('locale')}
            />
            <NativeSelect
              label={t('links.lifetime')}
              data={LIFETIME_OPTIONS_SECONDS.map((seconds) => ({
                value: String(seconds),
                label: formatDuration(seconds),
              }))}
              {...getTextProps('lifetime')}
            />
          </div>
        </Form>
      )}
    </Dialog>
  )
}

export function PortalLinks({ tenant }: { tenant: string }): ReactNode {
  const { t } = useTranslation()
  const { api } = useSession()
  const [isAdding, { open, close }] = useDisclosure()
  return (
    <Card
      title={t('links.title')}
      description={t('links.description')}
      actions={
        <Button variant="default" leftSection={<Link2 size={15} />} onClick={open}>
          {t('links.add')}
        </Button>
      }
    >
      <PaginatedList
        queryKey={['links', tenant]}
        listItems={(page) => api.portalLinks.list(tenant, page)}
        empty={<EmptyState icon={Link2} title={t('links.empty')} />}
      >
        {(rows) => (
          <Table
            rows={rows}
            columns={[
              { title: t('keys.role'), renderCell: ({ role }) => <b>{t(`roles.${role}`)}</b> },
              {
                title: t('common.language'),
                renderCell: ({ locale }) => (locale ? LANGUAGES[locale] : t('links.browserLanguage')),
              },
              {
                title: t('common.created'),
                mobileLayout: 'hidden',
                renderCell: ({ created_at }) => <Time time={created_at} />,
              },
              {
                title: t('links.expiry'),
                isLabelled: true,
                renderCell: ({ expires_at }) => <RelativeTime time={expires_at} />,
              },
              {
                title: t('keys.revoke'),
                isTitleHidden: true,
                width: 120,
                renderCell: ({ id }) => (
                  <RevokeButton
                    description={t('links.revokeDescription')}
                    onConfirm={() => api.portalLinks.delete(tenant, id)}
                  />
                ),
              },
            ]}
          />
        )}
      </PaginatedList>
      {isAdding && <LinkDialog tenant={tenant} onClose={close} />}
    </Card>
  )
}
