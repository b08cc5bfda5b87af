import { Button } from '@mantine/core'
import { type ReactNode, useLayoutEffect, useRef, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { ProblemNotice } from './query-result.tsx'

interface FormProps {
  state: { error: Error | null; isPending: boolean }
  submitLabel: string
  isDangerous?: boolean
  onSubmit(): void
  onCancel?(): void
  children: ReactNode
}

/** On an error, focuses the invalid input, or shows a notice if there is none. Input values are preserved. */
export function Form({
  state,
  submitLabel,
  isDangerous,
  onSubmit,
  onCancel,
  children,
}: FormProps): ReactNode {
  const { t } = useTranslation()
  const formRef = useRef<HTMLFormElement>(null)
  const [formError, setFormError] = useState<Error | null>(null)
  useLayoutEffect(() => {
    const invalidInput =
      state.error && formRef.current?.querySelector<HTMLElement>('[aria-invalid=true], .field-error')
    setFormError(invalidInput ? null : state.error)
    for (const collapsible of formRef.current?.querySelectorAll('details') ?? [])
      collapsible.open ||= collapsible.contains(invalidInput ?? null)
    invalidInput?.focus()
  }, [state.error])

  return (
    <form
      ref={formRef}
      className="section-stack"
      noValidate
      autoComplete="off"
      onSubmit={(event) => {
        event.preventDefault()
        if (!state.isPending) onSubmit()
      }}
    >
      {children}
      <ProblemNotice error={formError} />
      <div className="button-row">
        {onCancel && (
          <Button variant="default" onClick={onCancel}>
            {t('common.cancel')}
          </Button>
        )}
        <Button
          type="submit"
          loading={state.isPending}
          {...(isDangerous && { variant: 'filled', color: 'red' })}
        >
          {submitLabel}
        </Button>
      </div>
    </form>
  )
}
