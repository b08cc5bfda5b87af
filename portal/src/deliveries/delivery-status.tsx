import { Check, Clock, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { DeliveryStatus as StatusName } from '../api.ts'
import { StatusBadge } from '../ui/status.tsx'

const BADGE_PROPS_BY_STATUS = {
  succeeded: { tone: 'success', icon: Check },
  pending: { tone: 'warning', icon: Clock },
  failed: { tone: 'danger', icon: X },
} as const

export const DELIVERY_STATUSES = Object.keys(BADGE_PROPS_BY_STATUS) as StatusName[]

export function DeliveryStatus({ status }: { status: StatusName }): ReactNode {
  const { t } = useTranslation()
  return <StatusBadge {...BADGE_PROPS_BY_STATUS[status]}>{t(`deliveries.${status}`)}</StatusBadge>
}
