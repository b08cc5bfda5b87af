import i18next from 'i18next'
import { initReactI18next } from 'react-i18next'
import type { Locale } from '../api.ts'
import { readSessionItem, writeSessionItem } from '../session/storage.ts'
import { en } from './en.ts'
import { ptBR } from './pt-BR.ts'

declare module 'i18next' {
  interface CustomTypeOptions {
    resources: { translation: typeof en }
  }
}

export const LANGUAGES: Record<Locale, string> = { 'pt-BR': 'Português (Brasil)', en: 'English' }
export const LANGUAGE_OPTIONS = Object.entries(LANGUAGES).map(([value, label]) => ({ value, label }))

export function setLanguage(locale: string | null): void {
  if (locale === null || !Object.hasOwn(LANGUAGES, locale)) return
  writeSessionItem('locale', locale)
  void i18next.changeLanguage(locale)
}

export function initializeI18n(): void {
  const browserLanguage = navigator.languages.find((tag) => /^(pt|en)\b/.test(tag))
  i18next.on('languageChanged', (language) => {
    document.documentElement.lang = language
  })
  void i18next.use(initReactI18next).init({
    lng: readSessionItem('locale') ?? (browserLanguage?.startsWith('pt') ? 'pt-BR' : 'en'),
    resources: { en: { translation: en }, 'pt-BR': { translation: ptBR } },
    fallbackLng: 'en',
    initAsync: false,
    // React already escapes text.
    interpolation: { escapeValue: false },
  })
}
