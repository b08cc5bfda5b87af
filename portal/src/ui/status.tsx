import { CircleAlert, CircleCheck, Info, type LucideIcon, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'

export type Tone = 'success' | 'warning' | 'danger' | 'neutral'

const ICON_BY_TONE = { success: CircleCheck, warning: TriangleAlert, danger: CircleAlert, neutral: Info }

interface StatusBadgeProps {
  tone: Tone
  icon?: LucideIcon
  children: ReactNode
}

export function StatusBadge({ tone, icon: Icon, children }: StatusBadgeProps): ReactNode {
  return (
    <span className="status-badge" data-tone={tone}>
      {Icon && <Icon size={12} strokeWidth={2.75} />}
      {children}
    </span>
  )
}

interface NoticeProps {
  tone: Tone
  title?: string | undefined
  /** Set for the result of an action, so that screen readers announce it. */
  role?: 'alert' | 'status'
  children?: ReactNode
}

export function Notice({ tone, title, role, children }: NoticeProps): ReactNode {
  const Icon = ICON_BY_TONE[tone]
  return (
    <div className="notice" data-tone={tone} role={role}>
      <Icon size={18} />
      <div className="notice-body">
        {title && <strong>{title}</strong>}
        {children}
      </div>
    </div>
  )
}
