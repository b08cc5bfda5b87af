import { Button, Group, Stack, TextInput } from '@mantine/core'
import { type FormEvent, type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { isApiError } from '../api.ts'
import { getErrorMessage } from '../i18n/error-message.ts'
import { setApiKey } from '../session/api-key.ts'
import { isSignedOut } from '../session/query-client.ts'
import { openSession } from '../session/session.ts'
import { Brand } from './brand.tsx'
import { Preferences } from './preferences.tsx'

function AuthLayout({
  title,
  description,
  children,
}: {
  title: string
  description: string
  children: ReactNode
}): ReactNode {
  return (
    <main className="auth-layout">
      <div className="card">
        <Group justify="space-between" wrap="nowrap">
          <Brand />
          <Preferences />
        </Group>
        <Stack gap={6}>
          <h1>{title}</h1>
          <p className="muted">{description}</p>
        </Stack>
        {children}
      </div>
    </main>
  )
}

export function SignInPage(): ReactNode {
  const { t } = useTranslation()
  const [keyInput, setKeyInput] = useState('')
  const [error, setError] = useState<Error>()

  function onSubmit(event: FormEvent): void {
    event.preventDefault()
    const apiKey = keyInput.trim()
    openSession(apiKey).then(() => setApiKey(apiKey), setError)
  }

  function getSignInMessage(error: Error): string {
    if (isSignedOut(error)) return t('signIn.invalidKey')
    return isApiError(error, 'forbidden') ? t('signIn.publishOnlyKey') : getErrorMessage(error)
  }

  return (
    <AuthLayout title={t('signIn.title')} description={t('signIn.description')}>
      <Stack renderRoot={(props) => <form {...props} onSubmit={onSubmit} />}>
        <TextInput
          type="password"
          autoComplete="current-password"
          label={t('signIn.apiKey')}
          description={t('signIn.apiKeyHint')}
          error={error && getSignInMessage(error)}
          errorProps={{ role: 'alert' }}
          value={keyInput}
          onChange={(event) => setKeyInput(event.target.value)}
        />
        <Button type="submit">{t('signIn.submit')}</Button>
      </Stack>
      <p className="muted small">{t('signIn.customerHint')}</p>
    </AuthLayout>
  )
}

export function SessionErrorPage({ error, onRetry }: { error: Error; onRetry(): void }): ReactNode {
  const { t } = useTranslation()
  if (!isSignedOut(error) && !isApiError(error, 'forbidden')) {
    return (
      <AuthLayout title={t('signIn.unreachable')} description={t('problems.connection_failed')}>
        <Button onClick={onRetry}>{t('common.tryAgain')}</Button>
      </AuthLayout>
    )
  }
  return (
    <AuthLayout
      title={t(isApiError(error, 'link_expired') ? 'signIn.linkExpired' : 'signIn.accessInvalid')}
      description={getErrorMessage(error)}
    >
      <Button variant="default" onClick={() => setApiKey(null)}>
        {t('signIn.useKey')}
      </Button>
    </AuthLayout>
  )
}
