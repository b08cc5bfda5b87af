import { TextInput } from '@mantine/core'
import { useDebouncedValue } from '@mantine/hooks'
import { ScrollText } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useSession } from '../session/session.ts'
import { Card, EmptyState } from '../ui/card.tsx'
import { NoMatch } from '../ui/no-match.tsx'
import { PageHeader } from '../ui/page-header.tsx'
import { PaginatedList } from '../ui/paginated-list.tsx'
import { ALL_TIME, PeriodInputs, toTimeRange } from '../ui/period.tsx'
import { Table } from '../ui/table.tsx'
import { Time } from '../ui/time.tsx'
import { useFields } from '../ui/use-fields.ts'

export function AuditPage(): ReactNode {
  const { t } = useTranslation()
  const { api } = useSession()
  const fields = useFields({ tenant: '', target: '', ...ALL_TIME })
  const [{ tenant, target, ...period }] = useDebouncedValue(fields.values, 250)
  const filters = { tenant: tenant.trim() || undefined, target: target.trim() || undefined }
  return (
    <>
      <PageHeader title={t('audit.title')} description={t('audit.description')} />
      <Card>
        <div className="filters">
          <TextInput
            className="search"
            aria-label={t('audit.target')}
            placeholder={t('audit.target')}
            {...fields.getTextProps('target')}
          />
          <TextInput
            aria-label={t('tenants.id')}
            placeholder={t('tenants.id')}
            {...fields.getTextProps('tenant')}
          />
          <PeriodInputs fields={fields} isFilter />
        </div>
        <PaginatedList
          queryKey={['audit', filters, period]}
          listItems={(page) => api.audit.list({ ...filters, ...toTimeRange(period), ...page })}
          empty={
            tenant || target || period.period !== 'all' ? (
              <NoMatch />
            ) : (
              <EmptyState icon={ScrollText} title={t('audit.empty')} description={t('audit.emptyHint')} />
            )
          }
        >
          {(rows) => (
            <Table
              rows={rows}
              columns={[
                {
                  title: t('audit.action'),
                  width: '26%',
                  renderCell: ({ action, target }) => (
                    <>
                      <b>{t(`audit.actions.${action}`)}</b>
                      <div className="muted id">{target}</div>
                    </>
                  ),
                },
                {
                  title: t('common.tenant'),
                  width: '12%',
                  renderCell: ({ tenant }) => tenant ?? <span className="muted">–</span>,
                },
                {
                  title: t('audit.fields'),
                  mobileLayout: 'hidden',
                  renderCell: ({ fields }) => (
                    <span className="tags">
                      {fields.map((name) => (
                        <code key={name} className="tag">
                          {name}
                        </code>
                      ))}
                    </span>
                  ),
                },
                {
                  title: t('audit.actor'),
                  isLabelled: true,
                  width: '22%',
                  mobileLayout: 'full',
                  renderCell: ({ actor, actor_role }) => (
                    <>
                      {t(`roles.${actor_role}`)}
                      <div className="muted id">{actor}</div>
                    </>
                  ),
                },
                {
                  title: t('audit.time'),
                  width: 185,
                  mobileLayout: 'full',
                  renderCell: ({ created_at }) => <Time time={created_at} />,
                },
              ]}
            />
          )}
        </PaginatedList>
      </Card>
    </>
  )
}
