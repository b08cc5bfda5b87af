import { Radio, Stack } from '@mantine/core'
import type { ReactNode } from 'react'

interface RadioGroupProps<Value> {
  label: string
  value: Value
  options: { value: Value; label: string; description?: string }[]
  onChange(value: Value): void
}

export function RadioGroup<Value extends string>({
  options,
  onChange,
  ...groupProps
}: RadioGroupProps<Value>): ReactNode {
  return (
    <Radio.Group {...groupProps} onChange={(value) => onChange(value as Value)}>
      <Stack gap={12} mt={8}>
        {options.map((option) => (
          <Radio key={option.value} {...option} />
        ))}
      </Stack>
    </Radio.Group>
  )
}
