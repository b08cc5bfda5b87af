import { Button, TextInput } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { useMutation } from '@tanstack/react-query'
import { Send } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { EventTypeInput } from '../catalogue/event-type-input.tsx'
import { useCatalogue } from '../catalogue/use-catalogue.ts'
import { useSession } from '../session/session.ts'
import { CodeInput } from '../ui/code-input.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { Form } from '../ui/form.tsx'
import { useFields } from '../ui/use-fields.ts'
import { requireJson, requireText } from '../validation.ts'
import { EventDrawer } from './event-drawer.tsx'

const SAMPLE_EVENT = { type: 'trial.sent', data: '{ "message": "Hello" }' }

function PublishDialog({ tenant = '', onClose }: { tenant: string | undefined; onClose(): void }): ReactNode {
  const { t } = useTranslation()
  const { api } = useSession()
  const { data: types } = useCatalogue()
  const publishMutation = useMutation({
    mutationFn: async ({ tenant, type, data }: typeof SAMPLE_EVENT & { tenant: string }) =>
      api.events.publish({
        tenant: tenant.trim() || undefined,
        type: requireText('type', type),
        rawData: requireJson('data', data),
      }),
  })
  const { values, updateValues, getTextProps, getError } = useFields(
    { tenant, ...SAMPLE_EVENT },
    publishMutation.error,
  )
  if (publishMutation.data) return <EventDrawer id={publishMutation.data.id} onClose={onClose} />

  function selectType(type: string): void {
    const findExample = (typeName: string): string | null | undefined =>
      types?.find(({ name }) => name === typeName)?.example_text
    const isPristine =
      values.data === SAMPLE_EVENT.data || types?.some(({ example_text }) => example_text === values.data)
    updateValues({ type, data: (isPristine && findExample(type)) || values.data })
  }
  return (
    <Dialog title={t('publish.open')} onClose={onClose}>
      <Form
        state={publishMutation}
        submitLabel={t('publish.submit')}
        onSubmit={() => publishMutation.mutate(values)}
        onCancel={onClose}
      >
        <p>{t('publish.description')}</p>
        <div className="columns">
          <TextInput label={t('common.tenant')} placeholder="default" {...getTextProps('tenant')} />
          <EventTypeInput value={values.type} error={getError('type')} onChange={selectType} />
        </div>
        <CodeInput label={t('events.data')} {...getTextProps('data')} />
      </Form>
    </Dialog>
  )
}

export function PublishButton({ tenant }: { tenant?: string | undefined }): ReactNode {
  const { t } = useTranslation()
  const [isOpen, { open, close }] = useDisclosure()
  return (
    <>
      <Button variant="default" leftSection={<Send size={15} />} onClick={open}>
        {t('publish.open')}
      </Button>
      {isOpen && <PublishDialog tenant={tenant} onClose={close} />}
    </>
  )
}
