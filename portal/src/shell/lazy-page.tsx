import { type ComponentType, type ReactNode, useEffect, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { Notice } from '../ui/status.tsx'

function LoadErrorNotice(): ReactNode {
  const { t } = useTranslation()
  return (
    <Notice tone="danger" role="alert">
      {t('shell.loadFailed')}
    </Notice>
  )
}

/** Loads the page's module on first render. React's `lazy` would delay the render by 300 ms. */
export function createLazyPage<Props extends object>(
  loadPage: () => Promise<ComponentType<Props>>,
): ComponentType<Props> {
  let cachedPage: ComponentType<Props> | undefined
  // biome-ignore lint/correctness/noComponentHookFactories: called once for each page, as `lazy` is
  return function LazyPage(props) {
    const [Page, setPage] = useState(() => cachedPage)
    useEffect(() => {
      loadPage().then(
        (page) => {
          cachedPage = page
          setPage(() => page)
        },
        () => setPage(() => LoadErrorNotice),
      )
    }, [])
    return Page && <Page {...props} />
  }
}
