import { TextInput } from '@mantine/core'
import { type UseMutationResult, useMutation, useQueryClient } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useLocation } from 'wouter'
import { type Endpoint, isApiError } from '../../api.ts'
import { getEndpointPath, getTenantPath } from '../../paths.ts'
import { useSession } from '../../session/session.ts'
import { Form } from '../../ui/form.tsx'
import { PageHeader } from '../../ui/page-header.tsx'
import { QueryResult } from '../../ui/query-result.tsx'
import { useFields } from '../../ui/use-fields.ts'
import { getEndpointName, useEndpoint } from '../endpoint-summary.tsx'
import { SecretDialog } from '../secret-dialog.tsx'
import { AdvancedSettings } from './advanced-settings.tsx'
import { buildCreateRequest, buildUpdateRequest } from './requests.ts'
import { SubscriptionFields } from './subscription-fields.tsx'
import { type FormValues, toFormValues } from './values.ts'

interface EndpointFormProps {
  savedEndpoint?: Endpoint
  tenant?: string
  backLink: { href: string; label: string }
  saveMutation: UseMutationResult<Endpoint, Error, FormValues>
}

function EndpointForm({ savedEndpoint, tenant, backLink, saveMutation }: EndpointFormProps): ReactNode {
  const { t } = useTranslation()
  const { isOperator } = useSession()
  const [, navigate] = useLocation()
  const fields = useFields(toFormValues(savedEndpoint ?? { tenant }), saveMutation.error)
  const { values, getTextProps } = fields
  const isAddressRejected = isApiError(saveMutation.error, 'blocked_address', 'insecure_url')
  return (
    <div className="section-stack narrow">
      <PageHeader backLink={backLink} title={t(savedEndpoint ? 'form.editTitle' : 'endpoints.add')} />
      <Form
        state={saveMutation}
        submitLabel={t(savedEndpoint ? 'common.save' : 'form.create')}
        onSubmit={() => saveMutation.mutate(values)}
        onCancel={() => navigate(backLink.href)}
      >
        <div className="card card-body">
          {values.kind === 'push' ? (
            <TextInput
              type="url"
              label={t('form.url')}
              placeholder="https://example.com/webhooks"
              description={t(isOperator && isAddressRejected ? 'form.allowNetwork' : 'form.urlHint')}
              {...getTextProps('url')}
            />
          ) : (
            <p>{t('form.pullHint')}</p>
          )}
          <TextInput
            label={t('form.description')}
            placeholder={t('form.descriptionExample')}
            {...getTextProps('description')}
          />
          {isOperator && !savedEndpoint && !tenant && (
            <TextInput
              label={t('common.tenant')}
              placeholder="default"
              description={t('form.tenantHint')}
              {...getTextProps('tenant')}
            />
          )}
          <SubscriptionFields fields={fields} />
        </div>
        <AdvancedSettings fields={fields} savedEndpoint={savedEndpoint} />
      </Form>
    </div>
  )
}

export function NewEndpointPage({ tenant }: { tenant: string | undefined }): ReactNode {
  const { t } = useTranslation()
  const { api } = useSession()
  const [, navigate] = useLocation()
  const saveMutation = useMutation({
    mutationFn: async (values: FormValues) => api.endpoints.create(buildCreateRequest(values)),
  })
  const backLink = tenant
    ? { href: getTenantPath(tenant), label: tenant }
    : { href: '/endpoints', label: 'Endpoints' }
  const createdEndpoint = saveMutation.data
  return (
    <>
      <EndpointForm tenant={tenant} backLink={backLink} saveMutation={saveMutation} />
      {createdEndpoint && (
        <SecretDialog
          title={t('form.created')}
          schemes={createdEndpoint.schemes}
          keys={createdEndpoint}
          onClose={() => navigate(getEndpointPath(createdEndpoint.id), { replace: true })}
        />
      )}
    </>
  )
}

function EditEndpointForm({ endpoint }: { endpoint: Endpoint }): ReactNode {
  const { api } = useSession()
  const queryClient = useQueryClient()
  const [, navigate] = useLocation()
  const [savedEndpoint] = useState(endpoint)
  const backLink = { href: getEndpointPath(savedEndpoint.id), label: getEndpointName(savedEndpoint) }
  const saveMutation = useMutation({
    mutationFn: async (values: FormValues) =>
      api.endpoints.update(savedEndpoint.id, buildUpdateRequest(values, savedEndpoint)),
    onSuccess(updatedEndpoint) {
      queryClient.setQueryData(['endpoint', updatedEndpoint.id], updatedEndpoint)
      navigate(backLink.href, { replace: true })
    },
  })
  return <EndpointForm savedEndpoint={savedEndpoint} backLink={backLink} saveMutation={saveMutation} />
}

export function EditEndpointPage({ id }: { id: string }): ReactNode {
  return (
    <QueryResult query={useEndpoint(id)}>
      {(endpoint) => <EditEndpointForm endpoint={endpoint} />}
    </QueryResult>
  )
}
