import { ActionIcon, Button } from '@mantine/core'
import { useTimeout } from '@mantine/hooks'
import { Check, Copy } from 'lucide-react'
import { type ReactNode, useRef, useState } from 'react'
import { useTranslation } from 'react-i18next'

interface CodeBlockProps {
  text: string
  label: string
  /** `source` disables line wrapping. `secret` gets a labelled copy button, since it is shown only once. */
  kind?: 'source' | 'secret'
}

/** Preformatted text with a copy button. */
export function CodeBlock({ text, label, kind }: CodeBlockProps): ReactNode {
  const { t } = useTranslation()
  const preRef = useRef<HTMLPreElement>(null)
  const [isCopied, setCopied] = useState(false)
  const resetTimer = useTimeout(() => setCopied(false), 2000)

  async function copyText(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text)
    } catch {
      // The Clipboard API is unavailable over plain HTTP, and in an iframe without the permission.
      getSelection()?.selectAllChildren(preRef.current as Node)
      if (!document.execCommand('copy')) return
    }
    setCopied(true)
    resetTimer.start()
  }

  const buttonLabel = t(isCopied ? 'common.copied' : 'common.copy')
  const icon = isCopied ? <Check size={15} /> : <Copy size={15} />
  const buttonProps = { onClick: copyText, 'aria-label': `${buttonLabel}: ${label}` }
  return (
    <figure className="code-block" data-source={kind === 'source' || undefined} aria-label={label}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <pre ref={preRef} tabIndex={0}>
        {text}
      </pre>
      {kind === 'secret' ? (
        <Button size="xs" variant="default" leftSection={icon} {...buttonProps}>
          {buttonLabel}
        </Button>
      ) : (
        <ActionIcon variant="subtle" color="gray" {...buttonProps}>
          {icon}
        </ActionIcon>
      )}
    </figure>
  )
}
