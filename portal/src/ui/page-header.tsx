import { ChevronLeft } from 'lucide-react'
import { type ReactNode, useEffect, useRef } from 'react'
import { Link } from 'wouter'
import { config } from '../config.ts'

interface PageHeaderProps {
  title: string
  description?: ReactNode
  backLink?: { href: string; label: string }
  actions?: ReactNode
}

export function PageHeader({ title, description, backLink, actions }: PageHeaderProps): ReactNode {
  const headingRef = useRef<HTMLHeadingElement>(null)
  useEffect(() => {
    document.title = `${title} · ${config.name}`
  }, [title])
  useEffect(() => {
    // Resets focus for keyboards and screen readers. An unfocused iframe must not take focus from its parent.
    if (document.hasFocus()) headingRef.current?.focus({ preventScroll: true })
    scrollTo(0, 0)
  }, [])
  return (
    <div className="page-header">
      <div className="page-title">
        {backLink && (
          <Link href={backLink.href} className="back-link">
            <ChevronLeft size={15} />
            {backLink.label}
          </Link>
        )}
        <h1 ref={headingRef} tabIndex={-1}>
          {title}
        </h1>
        {description && <div className="muted wrap-anywhere">{description}</div>}
      </div>
      {actions && <div className="actions">{actions}</div>}
    </div>
  )
}
