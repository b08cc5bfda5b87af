import { Input } from '@mantine/core'
import type { ReactNode } from 'react'

/** The error of a group of inputs. `Form` finds it by its class name, and focuses it. */
export function FieldError({ text }: { text: string | undefined }): ReactNode {
  return (
    text && (
      <Input.Error className="field-error" tabIndex={-1}>
        {text}
      </Input.Error>
    )
  )
}
