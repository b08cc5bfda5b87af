import { createTheme, MantineProvider } from '@mantine/core'
import { QueryClientProvider } from '@tanstack/react-query'
import { type ReactNode, useEffect, useMemo, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { Router } from 'wouter'
import { useHashLocation } from 'wouter/use-hash-location'
import { loadConfig } from '../config.ts'
import { useApiKey } from '../session/api-key.ts'
import { createQueryClient } from '../session/query-client.ts'
import { openSession, type Session, SessionContext } from '../session/session.ts'
import { Shell } from './shell.tsx'
import { SessionErrorPage, SignInPage } from './sign-in.tsx'

function useTheme(): ReturnType<typeof createTheme> {
  const { t } = useTranslation()
  return useMemo(() => {
    const closeButtonProps = { 'aria-label': t('common.close') }
    // `lockScroll` injects a style element, which the content security policy forbids.
    const overlayDefaults = {
      lockScroll: false,
      closeButtonProps,
      padding: 'lg',
      overlayProps: { backgroundOpacity: 0.45 },
    }
    return createTheme({
      respectReducedMotion: true,
      cursorType: 'pointer',
      components: {
        Modal: { defaultProps: { ...overlayDefaults, size: 'lg' } },
        Drawer: { defaultProps: { ...overlayDefaults, size: 640, position: 'right' } },
        Menu: {
          defaultProps: {
            position: 'bottom-end',
            shadow: 'md',
            withinPortal: false,
            withInitialFocusPlaceholder: false,
          },
        },
        SegmentedControl: { defaultProps: { withItemsBorders: false } },
        InputWrapper: { defaultProps: { inputWrapperOrder: ['label', 'input', 'error', 'description'] } },
      },
    })
  }, [t])
}

function AuthenticatedApp({ session }: { session: Session }): ReactNode {
  const [sessionError, setSessionError] = useState<Error | null>(null)
  const [queryClient] = useState(() => createQueryClient(setSessionError))
  return (
    <SessionContext value={session}>
      <QueryClientProvider client={queryClient}>
        <Router hook={useHashLocation}>
          <Shell sessionError={sessionError} />
        </Router>
      </QueryClientProvider>
    </SessionContext>
  )
}

function SessionLoader({ apiKey }: { apiKey: string | null }): ReactNode {
  const [sessionResult, setSessionResult] = useState<Session | Error | null>()
  useEffect(() => {
    if (sessionResult !== undefined) return
    loadConfig()
      .then(() => (apiKey === null ? null : openSession(apiKey)))
      .then(setSessionResult, setSessionResult)
  }, [apiKey, sessionResult])

  if (sessionResult === undefined) return null
  if (sessionResult === null) return <SignInPage />
  if (sessionResult instanceof Error)
    return <SessionErrorPage error={sessionResult} onRetry={() => setSessionResult(undefined)} />
  return <AuthenticatedApp session={sessionResult} />
}

export function Root(): ReactNode {
  const apiKey = useApiKey()
  return (
    <MantineProvider
      theme={useTheme()}
      defaultColorScheme="auto"
      withCssVariables={false}
      withGlobalClasses={false}
    >
      <SessionLoader key={apiKey} apiKey={apiKey} />
    </MantineProvider>
  )
}
