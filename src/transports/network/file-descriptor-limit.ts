import { readFileSync } from 'node:fs'

interface DiagnosticReport {
  userLimits?: { open_files?: { soft: number | 'unlimited' } }
}

function readSoftLimit(): number | string | undefined {
  try {
    return /^Max open files +(\S+)/m.exec(readFileSync('/proc/self/limits', 'utf8'))?.[1]
  } catch {
    // A diagnostic report is slow to generate, so it is used only on systems without procfs.
    return (process.report.getReport() as DiagnosticReport).userLimits?.open_files?.soft
  }
}

/** The number of file descriptors that this process may open; `Infinity` if it is unlimited or unknown. */
export function readFileDescriptorLimit(): number {
  return Number(readSoftLimit()) || Number.POSITIVE_INFINITY
}
