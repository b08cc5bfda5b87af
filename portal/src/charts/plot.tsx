import type { PointerEvent, ReactNode } from 'react'

export const PLOT_SIZE = 100

/** Returns the smallest of 2, 4, 6, 8, 10, 20, 30… that is at least every value, so the middle tick is an integer. */
export function getAxisMaximum(values: number[]): number {
  const maxValue = Math.max(2, ...values)
  const step = Math.max(2, 10 ** Math.floor(Math.log10(maxValue)))
  return Math.ceil(maxValue / step) * step
}

interface PlotProps {
  label: string
  axisMaximum: number
  formatValue(value: number): string
  timeLabels: string[]
  hoveredIndex: number | null
  onHover(index: number | null): void
  /** SVG content, in a viewBox that is `timeLabels.length` wide and `PLOT_SIZE` high. */
  children: ReactNode
}

export function Plot({
  label,
  axisMaximum,
  formatValue,
  timeLabels,
  hoveredIndex,
  onHover,
  children,
}: PlotProps): ReactNode {
  const barCount = timeLabels.length
  function onPointerMove({ clientX, currentTarget }: PointerEvent): void {
    const { left, width } = currentTarget.getBoundingClientRect()
    onHover(Math.max(0, Math.min(barCount - 1, Math.floor(((clientX - left) / width) * barCount))))
  }
  return (
    <div className="plot" role="img" aria-label={label}>
      <div className="y-axis">
        {[axisMaximum, axisMaximum / 2, 0].map((value) => (
          <span key={value}>{formatValue(value)}</span>
        ))}
      </div>
      <svg
        aria-hidden="true"
        viewBox={`0 0 ${barCount} ${PLOT_SIZE}`}
        preserveAspectRatio="none"
        onPointerDown={onPointerMove}
        onPointerMove={onPointerMove}
        onPointerLeave={() => onHover(null)}
      >
        {hoveredIndex !== null && (
          <rect x={hoveredIndex} width={1} height={PLOT_SIZE} fill="var(--neutral-soft)" />
        )}
        {[0, PLOT_SIZE / 2, PLOT_SIZE].map((y) => (
          <line key={y} x2={barCount} y1={y} y2={y} stroke="var(--border)" />
        ))}
        {children}
      </svg>
      <div className="x-axis">
        {[0, barCount >> 1, barCount - 1].map((index) => (
          <span key={index}>{timeLabels[index]}</span>
        ))}
      </div>
    </div>
  )
}
