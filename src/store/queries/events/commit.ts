import type { CommitResult, Engine, EventCommit } from '../../engine.ts'

export function commitEvents(engine: Engine, commit: EventCommit): Promise<CommitResult> {
  return engine.commitEvents(commit)
}
