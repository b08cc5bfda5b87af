import { Button } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { Check } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { Link } from 'wouter'
import { AddEndpointButton } from '../endpoints/endpoint-list.tsx'
import { createRefetchInterval, FAST_POLL_MS } from '../session/query-client.ts'
import { useSession } from '../session/session.ts'
import { Card } from '../ui/card.tsx'
import { PublishButton } from './publish-button.tsx'

/** Appears if no delivery has succeeded, and stays mounted to show the first success. */
export function OnboardingChecklist(): ReactNode {
  const { t } = useTranslation()
  const { api } = useSession()
  const [isVisible, setVisible] = useState(false)
  const { data } = useQuery({
    queryKey: ['onboarding'],
    async queryFn() {
      const [endpoints, queued, delivered] = await Promise.all([
        api.endpoints.list({ limit: 1 }).page(),
        api.deliveries.list({ limit: 1 }).page(),
        api.deliveries.list({ limit: 1, status: 'succeeded' }).page(),
      ])
      return {
        endpoint: endpoints.data[0],
        isQueued: queued.data.length > 0,
        isDelivered: delivered.data.length > 0,
      }
    },
    refetchInterval: (query) => !query.state.data?.isDelivered && createRefetchInterval(FAST_POLL_MS)(query),
  })
  if (data && !data.isDelivered && !isVisible) setVisible(true)
  if (!data || !isVisible) return null

  const steps = [
    { name: 'endpoint', isDone: !!data.endpoint, action: <AddEndpointButton /> },
    { name: 'publish', isDone: data.isQueued, action: <PublishButton tenant={data.endpoint?.tenant} /> },
    {
      name: 'watch',
      isDone: data.isDelivered,
      action: (
        <Button component={Link} href="/deliveries">
          {t('onboarding.open')}
        </Button>
      ),
    },
  ] as const
  const currentStep = steps.find(({ isDone }) => !isDone) ?? steps[2]
  return (
    <Card title={t(data.isDelivered ? 'onboarding.completed' : 'onboarding.title')}>
      <div>
        <ol className="row-list steps">
          {steps.map((step, index) => (
            <li key={step.name}>
              <span className="step-number" data-tone={step.isDone ? 'success' : 'neutral'}>
                {step.isDone ? <Check size={15} role="img" aria-label={t('jobs.done')} /> : index + 1}
              </span>
              <div>
                <b>{t(`onboarding.${step.name}`)}</b>
                <p className="muted">{t(`onboarding.${step.name}Hint`)}</p>
              </div>
              {/* Hidden instead of unmounted, so that its open dialog survives the completion of the step. */}
              <span hidden={step !== currentStep}>{step.action}</span>
            </li>
          ))}
        </ol>
      </div>
    </Card>
  )
}
