// A browser may deny sessionStorage to an iframe. The session then lasts only until a reload.

type ItemName = 'key' | 'locale'

export function readSessionItem(name: ItemName): string | null {
  try {
    return sessionStorage.getItem(`lacre ${location.pathname} ${name}`)
  } catch {
    return null
  }
}

export function writeSessionItem(name: ItemName, value: string | null): void {
  try {
    if (value === null) sessionStorage.removeItem(`lacre ${location.pathname} ${name}`)
    else sessionStorage.setItem(`lacre ${location.pathname} ${name}`, value)
  } catch {}
}
