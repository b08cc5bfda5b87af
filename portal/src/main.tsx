import './styles/mantine.css'
import './styles/theme.css'
import './styles/layout.css'
import './styles/components.css'
import './styles/chart.css'
import { createRoot } from 'react-dom/client'
import { applyBrandColor } from './config.ts'
import { initializeI18n } from './i18n/setup.ts'
import { watchPortalLinks } from './session/api-key.ts'
import { Root } from './shell/root.tsx'

initializeI18n()
watchPortalLinks()
applyBrandColor()
createRoot(document.getElementById('root') as HTMLElement).render(<Root />)
