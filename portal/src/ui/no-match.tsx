import { Search } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { EmptyState } from './card.tsx'

export function NoMatch(): ReactNode {
  const { t } = useTranslation()
  return <EmptyState icon={Search} title={t('common.noMatch')} description={t('common.noMatchHint')} />
}
