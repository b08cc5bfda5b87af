import type { ReactNode } from 'react'

export function EventCell({ type, id, onOpen }: { type: string; id: string; onOpen(): void }): ReactNode {
  return (
    <>
      <button type="button" className="row-link" onClick={onOpen}>
        {type}
      </button>
      <div className="muted id truncate">{id}</div>
    </>
  )
}
