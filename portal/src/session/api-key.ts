import { useSyncExternalStore } from 'react'
import { setLanguage } from '../i18n/setup.ts'
import { readSessionItem, writeSessionItem } from './storage.ts'

let apiKey = readSessionItem('key')
const changeEvents = new EventTarget()

export function setApiKey(nextApiKey: string | null): void {
  apiKey = nextApiKey
  writeSessionItem('key', nextApiKey)
  changeEvents.dispatchEvent(new Event('change'))
}

function subscribe(listener: () => void): () => void {
  changeEvents.addEventListener('change', listener)
  return () => changeEvents.removeEventListener('change', listener)
}

/** The API key, or the token of a portal link. */
export function useApiKey(): string | null {
  return useSyncExternalStore(subscribe, () => apiKey)
}

function consumePortalLink(): void {
  const linkParams = new URLSearchParams(location.hash.slice(1))
  if (!linkParams.has('token')) return
  history.replaceState(null, '', `${location.pathname}#/`)
  setLanguage(linkParams.get('locale'))
  setApiKey(linkParams.get('token'))
}

/** Also listens to `hashchange`: opening a second link in the same tab does not reload the page. */
export function watchPortalLinks(): void {
  consumePortalLink()
  addEventListener('hashchange', consumePortalLink)
}
