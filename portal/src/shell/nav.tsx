import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { Link, useLocation } from 'wouter'
import { useSession } from '../session/session.ts'

const TENANT_PAGES = ['endpoints', 'deliveries', 'catalogue'] as const
const OPERATOR_PAGES = [
  'overview',
  'tenants',
  'endpoints',
  'events',
  'deliveries',
  'catalogue',
  'keys',
  'alerts',
  'audit',
] as const

/** The nav scrolls horizontally on mobile. `scrollIntoView` would also scroll the parent of an iframe. */
function scrollToCenter(link: HTMLAnchorElement | null): void {
  if (!link) return
  const nav = link.parentElement as HTMLElement
  nav.scrollTo({ left: link.offsetLeft - (nav.clientWidth - link.clientWidth) / 2 })
}

export function Nav(): ReactNode {
  const { t } = useTranslation()
  const { isOperator } = useSession()
  const [location] = useLocation()
  const currentPage = location.split('/')[1]?.replace('new-endpoint', 'endpoints')
  return (
    <nav className="nav">
      {(isOperator ? OPERATOR_PAGES : TENANT_PAGES).map((page) => (
        <Link
          key={page}
          href={`/${page}`}
          {...(page === currentPage && { 'aria-current': 'page', ref: scrollToCenter })}
        >
          {t(`nav.${page}`)}
        </Link>
      ))}
    </nav>
  )
}
