import { TextInput } from '@mantine/core'
import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { EventType } from '../api.ts'
import { useSession } from '../session/session.ts'
import { CodeInput } from '../ui/code-input.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { Form } from '../ui/form.tsx'
import { useFields } from '../ui/use-fields.ts'
import { rejectField, requireJson, requirePathSegment } from '../validation.ts'
import { useCatalogue } from './use-catalogue.ts'

export function EventTypeDialog({ type, onClose }: { type: EventType | null; onClose(): void }): ReactNode {
  const { t } = useTranslation()
  const { api } = useSession()
  const { data: types } = useCatalogue()
  const initialValues = {
    name: type?.name ?? '',
    description: type?.description ?? '',
    example: type?.example_text ?? '',
    schema: type?.schema_text ?? '',
  }
  const saveMutation = useMutation({
    async mutationFn({ description, example, schema, ...input }: typeof initialValues) {
      const name = requirePathSegment('name', input.name)
      // PUT would overwrite the schema of the existing type.
      if (!type && types?.some((existingType) => existingType.name === name))
        rejectField('name', 'duplicateEventType')
      return api.eventTypes.put(name, {
        description: description.trim() || null,
        rawExample: requireJson('example', example.trim() || 'null'),
        rawSchema: requireJson('schema', schema.trim() || 'null'),
      })
    },
    onSuccess: onClose,
  })
  const { values, getTextProps } = useFields(initialValues, saveMutation.error)
  return (
    <Dialog title={t(type ? 'catalogue.edit' : 'catalogue.add')} onClose={onClose}>
      <Form
        state={saveMutation}
        submitLabel={t('common.save')}
        onSubmit={() => saveMutation.mutate(values)}
        onCancel={onClose}
      >
        <TextInput
          label={t('common.name')}
          placeholder="deal.won"
          readOnly={!!type}
          data-autofocus
          {...getTextProps('name')}
        />
        <TextInput label={t('common.description')} {...getTextProps('description')} />
        <CodeInput
          label={t('catalogue.example')}
          description={t('catalogue.exampleHint')}
          {...getTextProps('example')}
        />
        <CodeInput label="JSON Schema" description={t('catalogue.schemaHint')} {...getTextProps('schema')} />
      </Form>
    </Dialog>
  )
}
