import { ChevronDown, type LucideIcon } from 'lucide-react'
import { type ReactNode, useId } from 'react'

interface TitledProps {
  title: string
  description?: ReactNode
  children?: ReactNode
}

export function Card({
  title,
  description,
  actions,
  children,
}: Partial<TitledProps> & { actions?: ReactNode }): ReactNode {
  const id = useId()
  return (
    <section className="card" aria-labelledby={title && id}>
      {title && (
        <div className="card-header">
          <div>
            <h2 id={id}>{title}</h2>
            {description && <p className="muted">{description}</p>}
          </div>
          {actions}
        </div>
      )}
      {children}
    </section>
  )
}

export function Collapsible({
  title,
  description,
  open,
  children,
}: TitledProps & { open?: boolean }): ReactNode {
  return (
    <details className="collapsible" open={open}>
      <summary>
        <span>
          <b>{title}</b>
          {description && <span className="muted small">{description}</span>}
        </span>
        <ChevronDown size={16} />
      </summary>
      {children}
    </details>
  )
}

export function EmptyState({
  icon: Icon,
  title,
  description,
}: Omit<TitledProps, 'children'> & { icon: LucideIcon }): ReactNode {
  return (
    <div className="empty">
      <Icon size={22} />
      <b>{title}</b>
      {description && <p className="muted">{description}</p>}
    </div>
  )
}

/** Omits an entry whose value is null or false. */
export function DescriptionList({ entries }: { entries: [label: string, value: ReactNode][] }): ReactNode {
  return (
    <dl className="description-list">
      {entries
        .filter(([, value]) => value !== null && value !== false)
        .map(([label, value]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  )
}
