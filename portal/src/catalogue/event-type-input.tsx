import { TextInput } from '@mantine/core'
import { type ReactNode, useId } from 'react'
import { useTranslation } from 'react-i18next'
import { useCatalogue } from './use-catalogue.ts'

interface EventTypeInputProps {
  value: string
  isFilter?: boolean
  error?: string | undefined
  onChange(type: string): void
}

/** Suggests the types in the catalogue, but accepts any value. */
export function EventTypeInput({ isFilter, onChange, ...inputProps }: EventTypeInputProps): ReactNode {
  const { t } = useTranslation()
  const datalistId = useId()
  const { data: types } = useCatalogue()
  const label = t('catalogue.type')
  return (
    <>
      <TextInput
        {...inputProps}
        {...(isFilter ? { 'aria-label': label, placeholder: label } : { label })}
        list={datalistId}
        autoCapitalize="none"
        onChange={(event) => onChange(event.target.value)}
      />
      <datalist id={datalistId}>
        {types?.map(({ name }) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </>
  )
}
