import { Webhook } from 'lucide-react'
import type { ReactNode } from 'react'
import { config } from '../config.ts'

export function Brand(): ReactNode {
  return (
    <div className="brand">
      {config.has_logo ? (
        <img src="logo" alt="" />
      ) : (
        <span className="brand-mark">
          <Webhook size={17} />
        </span>
      )}
      <span className="truncate">{config.name}</span>
    </div>
  )
}
