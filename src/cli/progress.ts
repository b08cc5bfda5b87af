import { SingleBar } from 'cli-progress'

interface Progress {
  update(completed: number, label: string): void
  stop(): void
}

/** Shows a progress bar on standard error, if that is a terminal. Without `total`, shows only the label. */
export function startProgress(total: number | undefined): Progress {
  const format = total ? '{bar} {percentage}% {label}' : '{label}'
  // `linewrap` truncates long lines instead of changing a terminal mode, which a killed process could not
  // restore.
  const progressBar = new SingleBar({ format, clearOnComplete: true, linewrap: true, barsize: 30 })
  progressBar.start(total ?? 0, 0, { label: '' })
  return {
    update: (completed, label) => progressBar.update(completed, { label }),
    stop: () => progressBar.stop(),
  }
}
