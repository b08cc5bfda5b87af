/** CPU and memory of other processes, from Linux's /proc. */
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'

const MICROSECONDS_PER_TICK = 10_000

function readProcFile(pid: number, filePath: string): string {
  try {
    return readFileSync(`/proc/${pid}/${filePath}`, 'latin1')
  } catch {
    // The process has exited.
    return ''
  }
}

/** Returns the fields of /proc/<pid>/stat after the command name, which may contain spaces. */
function readStatFields(pid: number): number[] {
  const stat = readProcFile(pid, 'stat')
  return stat
    .slice(stat.lastIndexOf(')') + 2)
    .split(' ')
    .map(Number)
}

function listProcessTree(pids: number[]): number[] {
  const allPids = readdirSync('/proc').map(Number).filter(Number.isInteger)
  const parentPids = allPids.map((pid) => readStatFields(pid)[1])
  const treePids = new Set(pids)
  for (const treePid of treePids) {
    for (const [index, pid] of allPids.entries()) if (parentPids[index] === treePid) treePids.add(pid)
  }
  return [...treePids]
}

function readMegabytes(pid: number, filePath: string, field: string): number {
  const kilobytes = new RegExp(`^${field}:\\s+(\\d+)`, 'm').exec(readProcFile(pid, filePath))?.[1]
  return (Number(kilobytes ?? 0) * 1024) / 1e6
}

function sumValues(values: number[]): number {
  return values.reduce((total, value) => total + value, 0)
}

/** Returns the user and system time of all threads and descendants, running or exited. */
export function getCpuMicroseconds(pids: number[]): number {
  if (pids.length === 0) return Number.NaN
  return (
    sumValues(listProcessTree(pids).flatMap((pid) => readStatFields(pid).slice(11, 15))) *
    MICROSECONDS_PER_TICK
  )
}

/** Returns the kernel's high-water mark of resident memory, which, unlike sampling, misses no peak. */
export function getPeakMegabytes(pid: number | undefined): number {
  return pid === undefined ? Number.NaN : readMegabytes(pid, 'status', 'VmHWM')
}

export function resetPeakMemory(pid: number | undefined): void {
  if (pid !== undefined) writeFileSync(`/proc/${pid}/clear_refs`, '5')
}

/** Returns the current proportional set size, which counts shared pages once. */
export function getProportionalMegabytes(pids: number[]): number {
  return sumValues(listProcessTree(pids).map((pid) => readMegabytes(pid, 'smaps_rollup', 'Pss')))
}
