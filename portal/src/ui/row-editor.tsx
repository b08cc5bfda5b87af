import { ActionIcon, Button } from '@mantine/core'
import { Plus, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { FieldError } from './field-error.tsx'

interface RowEditorProps<Row> {
  rows: Row[]
  emptyRow: Row
  addLabel: string
  error?: string | undefined
  onChange(rows: Row[]): void
  children(row: Row, updateRow: (changes: Partial<Row>) => void): ReactNode
}

/** Rows of inputs, with buttons to add and remove a row. */
export function RowEditor<Row>({
  rows,
  emptyRow,
  addLabel,
  error,
  onChange,
  children,
}: RowEditorProps<Row>): ReactNode {
  const { t } = useTranslation()
  return (
    <>
      {rows.map((row, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: rows have no id
        <div key={index} className="editor-row">
          {children(row, (changes) => onChange(rows.with(index, { ...row, ...changes })))}
          <ActionIcon
            variant="subtle"
            color="gray"
            size={36}
            aria-label={t('common.remove')}
            onClick={() => onChange(rows.toSpliced(index, 1))}
          >
            <X size={16} />
          </ActionIcon>
        </div>
      ))}
      <FieldError text={error} />
      <div>
        <Button
          variant="default"
          size="xs"
          leftSection={<Plus size={14} />}
          onClick={() => onChange([...rows, emptyRow])}
        >
          {addLabel}
        </Button>
      </div>
    </>
  )
}
