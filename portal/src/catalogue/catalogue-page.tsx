import { Button, Group } from '@mantine/core'
import { BookOpen, Plus } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import type { EventType } from '../api.ts'
import { useSession } from '../session/session.ts'
import { Card, Collapsible, EmptyState } from '../ui/card.tsx'
import { CodeBlock } from '../ui/code-block.tsx'
import { ConfirmDialog } from '../ui/dialog.tsx'
import { PageHeader } from '../ui/page-header.tsx'
import { indentJson } from '../ui/payload.tsx'
import { QueryResult } from '../ui/query-result.tsx'
import { EventTypeDialog } from './event-type-dialog.tsx'
import { useCatalogue } from './use-catalogue.ts'

function JsonSample({ title, json }: { title: string; json: string | null }): ReactNode {
  return (
    json !== null && (
      <div>
        <p className="muted small">{title}</p>
        <CodeBlock label={title} text={indentJson(json)} />
      </div>
    )
  )
}

export function CataloguePage(): ReactNode {
  const { t } = useTranslation()
  const { api, isOperator } = useSession()
  const [editedType, setEditedType] = useState<EventType | null>()
  const [nameToRemove, setNameToRemove] = useState<string>()
  const renderEventType = (type: EventType): ReactNode => (
    <Collapsible key={type.name} title={type.name} description={type.description}>
      <div className="card-body">
        {type.example_text === null && type.schema_text === null ? (
          <p className="muted">{t('catalogue.noExample')}</p>
        ) : (
          <div className="columns">
            <JsonSample title={t('catalogue.example')} json={type.example_text} />
            <JsonSample title="JSON Schema" json={type.schema_text} />
          </div>
        )}
        {isOperator && (
          <Group gap={8}>
            <Button variant="default" size="xs" onClick={() => setEditedType(type)}>
              {t('common.edit')}
            </Button>
            <Button variant="default" size="xs" onClick={() => setNameToRemove(type.name)}>
              {t('common.remove')}
            </Button>
          </Group>
        )}
      </div>
    </Collapsible>
  )
  return (
    <>
      <PageHeader
        title={t('catalogue.title')}
        description={t(isOperator ? 'catalogue.operatorDescription' : 'catalogue.description')}
        actions={
          isOperator && (
            <Button leftSection={<Plus size={16} />} onClick={() => setEditedType(null)}>
              {t('catalogue.add')}
            </Button>
          )
        }
      />
      <Card>
        <QueryResult query={useCatalogue()}>
          {(types) =>
            types.length > 0 ? (
              types.map(renderEventType)
            ) : (
              <EmptyState
                icon={BookOpen}
                title={t('catalogue.empty')}
                description={t('catalogue.emptyHint')}
              />
            )
          }
        </QueryResult>
      </Card>
      {editedType !== undefined && (
        <EventTypeDialog type={editedType} onClose={() => setEditedType(undefined)} />
      )}
      {nameToRemove && (
        <ConfirmDialog
          title={t('catalogue.removeTitle', { name: nameToRemove })}
          submitLabel={t('common.remove')}
          onConfirm={() => api.eventTypes.delete(nameToRemove)}
          onClose={() => setNameToRemove(undefined)}
        >
          {t('catalogue.removeDescription')}
        </ConfirmDialog>
      )}
    </>
  )
}
