import { Textarea, type TextareaProps } from '@mantine/core'
import type { ReactNode } from 'react'

export function CodeInput(props: TextareaProps): ReactNode {
  return (
    <Textarea
      rows={6}
      resize="vertical"
      spellCheck={false}
      autoCapitalize="none"
      classNames={{ input: 'mono' }}
      {...props}
    />
  )
}
