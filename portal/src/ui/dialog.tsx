import { Modal, type ModalProps } from '@mantine/core'
import { useMutation } from '@tanstack/react-query'
import { type ReactNode, useLayoutEffect, useState } from 'react'
import { Form } from './form.tsx'

/** Open while mounted. A click outside does not close it, so that its input is not lost. */
export function Dialog(props: Pick<ModalProps, 'title' | 'size' | 'onClose' | 'children'>): ReactNode {
  useRestoreFocus()
  return <Modal opened closeOnClickOutside={false} {...props} />
}

/** On unmount, focuses the element that was focused on mount. */
export function useRestoreFocus(): void {
  const [triggerElement] = useState(document.activeElement as HTMLElement | null)
  useLayoutEffect(() => () => queueMicrotask(() => triggerElement?.focus()), [triggerElement])
}

interface ConfirmDialogProps {
  title: string
  submitLabel: string
  onConfirm(): Promise<unknown>
  /** Called instead of `onClose` on success, for an `onConfirm` that deletes the page's resource. */
  navigateAway?(): void
  onClose(): void
  children: ReactNode
}

export function ConfirmDialog({
  title,
  submitLabel,
  onConfirm,
  navigateAway,
  onClose,
  children,
}: ConfirmDialogProps): ReactNode {
  const mutation = useMutation({
    mutationFn: onConfirm,
    onSuccess: () => (navigateAway ?? onClose)(),
    meta: { navigatesAway: !!navigateAway },
  })
  return (
    <Dialog title={title} onClose={onClose}>
      <Form
        state={mutation}
        submitLabel={submitLabel}
        isDangerous
        onSubmit={mutation.mutate}
        onCancel={onClose}
      >
        <p className="wrap-anywhere">{children}</p>
      </Form>
    </Dialog>
  )
}
