import { Button } from '@mantine/core'
import { Pencil } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { Link } from 'wouter'
import type { Endpoint } from '../api.ts'
import { config } from '../config.ts'
import { formatDuration, formatNumber, formatTime } from '../format.ts'
import { getEditEndpointPath } from '../paths.ts'
import { useSession } from '../session/session.ts'
import { Card, DescriptionList } from '../ui/card.tsx'
import { CodeBlock } from '../ui/code-block.tsx'
import { EventTypeTags, getEndpointAddress } from './endpoint-summary.tsx'
import { VerificationGuide } from './verification-guide.tsx'

function buildPullExample(id: string): string {
  const buildCurlCommand = (operation: string, body: string): string =>
    `curl ${new URL(`../v1/webhook_endpoints/${id}/${operation}`, location.href)} \\\n  -H "Authorization: Bearer $API_KEY" -H 'Content-Type: application/json' \\\n  -d '${body}'`
  return `${buildCurlCommand('pull', '{"wait_seconds":20}')}\n\n${buildCurlCommand('ack', '{"delivery_ids":["dlv_…"]}')}`
}

export function EndpointSettings({ endpoint }: { endpoint: Endpoint }): ReactNode {
  const { t } = useTranslation()
  const {
    id,
    filter,
    oauth2,
    tls,
    rate_limit,
    max_concurrency,
    public_key,
    previous_secret_expires_at: expiry,
  } = endpoint
  const retryDelays = (endpoint.retry_schedule ?? config.retry_schedule).map((delay) =>
    formatDuration(delay, 'short').replace(' ', '\u00a0'),
  )
  const editButton = (
    <Button
      component={Link}
      href={getEditEndpointPath(id)}
      variant="default"
      size="xs"
      leftSection={<Pencil size={14} />}
    >
      {t('common.edit')}
    </Button>
  )
  return (
    <>
      <Card title={t('settings.details')} actions={useSession().canManage && editButton}>
        <div className="card-body">
          <DescriptionList
            entries={[
              ['URL', getEndpointAddress(endpoint)],
              ['ID', <code key="id">{id}</code>],
              [t('common.created'), formatTime(endpoint.created_at)],
              [t('endpoints.events'), <EventTypeTags key="types" types={endpoint.event_types} />],
              [t('form.filter'), filter && <code>{JSON.stringify(filter)}</code>],
              [
                t('form.schemes'),
                endpoint.schemes
                  .map((scheme) => t(`schemes.${scheme}`, { header: config.signature_header }))
                  .join(', '),
              ],
              [t('settings.previousSecret'), expiry && formatTime(expiry)],
              [
                t('settings.timeout'),
                endpoint.kind === 'push' &&
                  formatDuration(endpoint.timeout_seconds ?? config.timeout_seconds),
              ],
              [t('form.schedule'), retryDelays.join(', ') || t('settings.noRetries')],
              [t('settings.order'), endpoint.ordered && t('form.ordered')],
              [t('settings.body'), !endpoint.envelope && t('form.dataOnly')],
              [t('form.rateLimit'), rate_limit && formatNumber(rate_limit)],
              [t('form.concurrency'), max_concurrency && formatNumber(max_concurrency)],
              [
                t('form.auth'),
                oauth2
                  ? `OAuth2 · ${oauth2.client_id} · ${oauth2.token_url}`
                  : endpoint.basic_auth && t('form.basic'),
              ],
              [t('form.headers'), endpoint.header_names.join(', ') || null],
              [
                t('form.tls'),
                tls &&
                  [tls.ca && t('form.ca'), tls.client_certificate && t('form.cert')]
                    .filter(Boolean)
                    .join(', '),
              ],
              [t('secret.public_key'), public_key && <code>{public_key}</code>],
            ]}
          />
        </div>
      </Card>
      {endpoint.kind === 'pull' && (
        <Card title={t('settings.pull')} description={t('settings.pullHint')}>
          <div className="card-body">
            <CodeBlock kind="source" label={t('settings.pull')} text={buildPullExample(id)} />
          </div>
        </Card>
      )}
      <Card title={t('verify.title')}>
        <div className="card-body">
          <VerificationGuide schemes={endpoint.schemes} />
        </div>
      </Card>
    </>
  )
}
