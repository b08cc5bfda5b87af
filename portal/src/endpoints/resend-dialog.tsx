import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { DAY_SECONDS, getPastTimestamp, HOUR_SECONDS } from '../format.ts'
import { useSession } from '../session/session.ts'
import { Dialog } from '../ui/dialog.tsx'
import { Form } from '../ui/form.tsx'
import { type Period, PeriodInputs, RANGE_NAMES, SECONDS_BY_RANGE, toTimeRange } from '../ui/period.tsx'
import { RadioGroup } from '../ui/radio-group.tsx'
import { useFields } from '../ui/use-fields.ts'
import { rejectField } from '../validation.ts'

const RESEND_KINDS = ['missing', 'failed', 'all'] as const
const INITIAL_VALUES: Period & { kind: (typeof RESEND_KINDS)[number] } = {
  kind: 'missing',
  period: '24h',
  since: '',
  until: '',
}

/** Returns the shortest preset period, of at least a day, that includes `start` with a margin of an hour. */
function findCoveringPeriod(start: string): Period['period'] {
  return (
    RANGE_NAMES.find(
      (name) =>
        SECONDS_BY_RANGE[name] >= DAY_SECONDS &&
        getPastTimestamp(SECONDS_BY_RANGE[name] - HOUR_SECONDS) < start,
    ) ?? '30d'
  )
}

interface ResendDialogProps {
  id: string
  outageStart: string
  onClose(): void
}

export function ResendDialog({ id, outageStart, onClose }: ResendDialogProps): ReactNode {
  const { t } = useTranslation()
  const { api } = useSession()
  const resendMutation = useMutation({
    async mutationFn({ kind, ...period }: typeof INITIAL_VALUES) {
      const { since = rejectField('since', 'required'), until } = toTimeRange(period)
      return kind === 'failed'
        ? api.endpoints.recover(id, { since, until })
        : api.endpoints.replay(id, { since, until, only_missing: kind === 'missing' })
    },
    onSuccess: onClose,
  })
  const fields = useFields(
    { ...INITIAL_VALUES, period: findCoveringPeriod(outageStart) },
    resendMutation.error,
  )
  return (
    <Dialog title={t('resend.open')} onClose={onClose}>
      <Form
        state={resendMutation}
        submitLabel={t('resend.submit')}
        onSubmit={() => resendMutation.mutate(fields.values)}
        onCancel={onClose}
      >
        <RadioGroup
          label={t('resend.scope')}
          value={fields.values.kind}
          onChange={(kind) => fields.updateValues({ kind })}
          options={RESEND_KINDS.map((value) => ({
            value,
            label: t(`resend.${value}`),
            description: t(`resend.${value}Hint`),
          }))}
        />
        <PeriodInputs fields={fields} />
      </Form>
    </Dialog>
  )
}
