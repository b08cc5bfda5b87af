import { SegmentedControl } from '@mantine/core'
import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { ChartColumn } from 'lucide-react'
import { type CSSProperties, type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import type { StatsInterval, StatsRange } from '../api.ts'
import { formatDate, formatMilliseconds, formatNumber } from '../format.ts'
import { createRefetchInterval, SLOW_POLL_MS } from '../session/query-client.ts'
import { useSession } from '../session/session.ts'
import { Card, EmptyState } from '../ui/card.tsx'
import { RANGE_NAMES } from '../ui/period.tsx'
import { QueryResult } from '../ui/query-result.tsx'
import { getAxisMaximum, PLOT_SIZE, Plot } from './plot.tsx'

/** The number of stats intervals that are summed into one bar. */
const INTERVALS_PER_BAR: Record<StatsRange, number> = { '1h': 1, '24h': 1, '7d': 4, '30d': 24 }
const TIME_FORMAT = { hour: 'numeric', minute: '2-digit' } as const
const DATE_FORMAT = { day: 'numeric', month: 'short' } as const

function sumIntervals(intervals: StatsInterval[]): StatsInterval {
  const sumValues = (getValue: (interval: StatsInterval) => number): number =>
    intervals.reduce((sumIntervals, interval) => sumIntervals + getValue(interval), 0)
  const succeeded = sumValues((interval) => interval.succeeded)
  const failed = sumValues((interval) => interval.failed)
  const totalDurationMs = sumValues(
    (interval) => (interval.average_duration_ms ?? 0) * (interval.succeeded + interval.failed),
  )
  const average_duration_ms =
    succeeded + failed > 0 ? Math.round(totalDurationMs / (succeeded + failed)) : null
  return { start: intervals[0]?.start ?? '', succeeded, failed, average_duration_ms }
}

function LegendItem({ label, color, value }: { label: string; color?: string; value: string }): ReactNode {
  return (
    <div>
      <dt>
        {color && <span className="legend-marker" style={{ '--marker-color': color } as CSSProperties} />}
        {label}
      </dt>
      <dd className="metric-value">{value}</dd>
    </div>
  )
}

/** The path has a gap at each bar with no attempts. An isolated point is a zero-length segment with a round cap. */
function buildLatencyPath(bars: StatsInterval[], axisMaximum: number): string {
  const points = bars.map(({ average_duration_ms: durationMs }, index) =>
    durationMs === null ? null : `${index + 0.5} ${PLOT_SIZE * (1 - durationMs / axisMaximum)}`,
  )
  return points.map((point, index) => point && (points[index - 1] ? `L${point}` : `M${point}h0`)).join('')
}

function Charts({
  bars,
  range,
  hoveredIndex,
  onHover,
}: {
  bars: StatsInterval[]
  range: StatsRange
  hoveredIndex: number | null
  onHover(index: number | null): void
}): ReactNode {
  const { t } = useTranslation()
  const { succeeded, failed, average_duration_ms: averageMs } = bars[hoveredIndex ?? -1] ?? sumIntervals(bars)
  if (bars.every((bar) => bar.average_duration_ms === null))
    return <EmptyState icon={ChartColumn} title={t('activity.empty')} />
  const attemptAxisMaximum = getAxisMaximum(bars.map((bar) => bar.succeeded + bar.failed))
  const latencyAxisMaximum = getAxisMaximum(bars.map((bar) => bar.average_duration_ms ?? 0))
  const plotProps = {
    hoveredIndex,
    onHover,
    timeLabels: bars.map(({ start }) =>
      formatDate(start, INTERVALS_PER_BAR[range] > 1 ? DATE_FORMAT : TIME_FORMAT),
    ),
  }
  // Rounded down, so that the rate is below 100% if any attempt failed.
  const successRate = Math.floor((1000 * succeeded) / (succeeded + failed)) / 1000
  const getBarHeight = (count: number): number =>
    count > 0 ? Math.max(1.5, (PLOT_SIZE * count) / attemptAxisMaximum) : 0
  return (
    <div className="card-body charts">
      <div>
        <dl className="legend">
          <LegendItem
            label={t('activity.succeeded')}
            color="var(--chart-success)"
            value={formatNumber(succeeded)}
          />
          <LegendItem
            label={t('activity.failed')}
            color="var(--chart-failure)"
            value={formatNumber(failed)}
          />
          <LegendItem
            label={t('activity.successRate')}
            value={
              Number.isNaN(successRate)
                ? '–'
                : formatNumber(successRate, { style: 'percent', maximumFractionDigits: 1 })
            }
          />
        </dl>
        <Plot
          {...plotProps}
          label={t('activity.attemptsChart')}
          axisMaximum={attemptAxisMaximum}
          formatValue={(value) => formatNumber(value, { notation: 'compact' })}
        >
          {bars.map((bar, index) => {
            const [succeededHeight, failedHeight] = [getBarHeight(bar.succeeded), getBarHeight(bar.failed)]
            return (
              <g key={bar.start} transform={`translate(${index + 0.16} ${PLOT_SIZE})`}>
                <rect
                  width={0.68}
                  y={-succeededHeight}
                  height={succeededHeight}
                  fill="var(--chart-success)"
                />
                <rect
                  width={0.68}
                  y={-succeededHeight - failedHeight}
                  height={failedHeight}
                  fill="var(--chart-failure)"
                />
              </g>
            )
          })}
        </Plot>
      </div>
      <div>
        <dl className="legend">
          <LegendItem
            label={t('activity.latency')}
            color="var(--accent)"
            value={averageMs === null ? '–' : formatMilliseconds(averageMs)}
          />
        </dl>
        <Plot
          {...plotProps}
          label={t('activity.latencyChart')}
          axisMaximum={latencyAxisMaximum}
          formatValue={formatMilliseconds}
        >
          <path
            d={buildLatencyPath(bars, latencyAxisMaximum)}
            fill="none"
            stroke="var(--accent)"
            strokeWidth={2.5}
            strokeLinecap="round"
            strokeLinejoin="round"
          />
        </Plot>
      </div>
    </div>
  )
}

/** Charts successes, failures and latency. An empty `scope` covers all that the caller can read. */
export function ActivityCard(scope: { tenant?: string; endpoint_id?: string }): ReactNode {
  const { t } = useTranslation()
  const { api } = useSession()
  const [range, setRange] = useState<StatsRange>('24h')
  const [hoveredIndex, setHoveredIndex] = useState<number | null>(null)
  const query = useQuery({
    queryKey: ['stats', scope, range],
    async queryFn() {
      const { data } = await api.stats({ ...scope, range })
      const intervalCount = INTERVALS_PER_BAR[range]
      const bars = Array.from({ length: data.length / intervalCount }, (_, index) =>
        sumIntervals(data.slice(index * intervalCount, (index + 1) * intervalCount)),
      )
      return { range, bars }
    },
    placeholderData: keepPreviousData,
    refetchInterval: createRefetchInterval(SLOW_POLL_MS),
  })
  const start = query.data?.bars[hoveredIndex ?? -1]?.start
  return (
    <Card
      title={t('activity.title')}
      description={start ? formatDate(start, { ...DATE_FORMAT, ...TIME_FORMAT }) : t(`period.${range}`)}
      actions={
        <SegmentedControl
          size="xs"
          aria-label={t('period.label')}
          value={range}
          onChange={setRange}
          data={RANGE_NAMES.map((value) => ({ value, label: t(`activity.${value}`) }))}
        />
      }
    >
      <QueryResult query={query}>
        {(stats) => <Charts {...stats} hoveredIndex={hoveredIndex} onHover={setHoveredIndex} />}
      </QueryResult>
    </Card>
  )
}
