import { type ChangeEvent, useState } from 'react'
import { getErrorMessage, getInvalidField } from '../i18n/error-message.ts'

type KeysWithType<Values, Value> = {
  [Name in keyof Values]: Values[Name] extends Value ? Name : never
}[keyof Values] &
  string
type InputChangeEvent = ChangeEvent<HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement>

export interface Fields<Values> {
  values: Values
  updateValues(changes: Partial<Values>): void
  /** Returns the error message if the invalid field is `field` or is nested in it. */
  getError(field: string): string | undefined
  getTextProps(name: KeysWithType<Values, string>): {
    value: string
    error: string | undefined
    onChange(event: InputChangeEvent): void
  }
  getCheckboxProps(name: KeysWithType<Values, boolean>): {
    checked: boolean
    onChange(event: ChangeEvent<HTMLInputElement>): void
  }
}

/** Form state. Its keys are the API's field names, so that the `field` of `error` identifies an input. */
export function useFields<Values extends object>(
  initialValues: Values,
  error: Error | null = null,
): Fields<Values> {
  const [values, setValues] = useState(initialValues)
  const updateValues = (changes: object): void =>
    setValues((previousValues) => ({ ...previousValues, ...changes }))
  const invalidField = getInvalidField(error)
  const getError = (field: string): string | undefined =>
    ['.', '['].some((separator) => `${invalidField}.`.startsWith(field + separator))
      ? getErrorMessage(error)
      : undefined
  return {
    values,
    updateValues,
    getError,
    getTextProps: (name) => ({
      value: values[name] as string,
      error: getError(name),
      onChange: (event) => updateValues({ [name]: event.target.value }),
    }),
    getCheckboxProps: (name) => ({
      checked: values[name] as boolean,
      onChange: (event) => updateValues({ [name]: event.target.checked }),
    }),
  }
}
