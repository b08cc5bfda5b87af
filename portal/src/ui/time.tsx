import { useForceUpdate, useInterval } from '@mantine/hooks'
import type { ReactNode } from 'react'
import { formatRelativeTime, formatTime } from '../format.ts'

export function Time({ time }: { time: string }): ReactNode {
  return (
    <time className="muted small" dateTime={time}>
      {formatTime(time)}
    </time>
  )
}

export function RelativeTime({ time }: { time: string }): ReactNode {
  useInterval(useForceUpdate(), 1000, { autoInvoke: true })
  return (
    <time dateTime={time} title={formatTime(time)}>
      {formatRelativeTime(time)}
    </time>
  )
}
