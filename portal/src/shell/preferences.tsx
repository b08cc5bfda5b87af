import { ActionIcon, Menu, useMantineColorScheme } from '@mantine/core'
import { Check, LogOut, Settings2 } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { LANGUAGE_OPTIONS, setLanguage } from '../i18n/setup.ts'
import { setApiKey } from '../session/api-key.ts'

const renderCheckmark = (isSelected: boolean): ReactNode => isSelected && <Check size={15} />

export function Preferences({ canSignOut = false }: { canSignOut?: boolean }): ReactNode {
  const { t, i18n } = useTranslation()
  // Disabling transitions injects a style element, which the content security policy forbids.
  const { colorScheme, setColorScheme } = useMantineColorScheme({ keepTransitions: true })
  return (
    <Menu width={220}>
      <Menu.Target>
        <ActionIcon variant="subtle" color="gray" size="lg" aria-label={t('shell.preferences')}>
          <Settings2 size={18} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        {LANGUAGE_OPTIONS.map(({ value, label }) => (
          <Menu.Item
            key={value}
            lang={value}
            rightSection={renderCheckmark(i18n.language === value)}
            onClick={() => setLanguage(value)}
          >
            {label}
          </Menu.Item>
        ))}
        <Menu.Divider />
        {(['auto', 'light', 'dark'] as const).map((scheme) => (
          <Menu.Item
            key={scheme}
            rightSection={renderCheckmark(colorScheme === scheme)}
            onClick={() => setColorScheme(scheme)}
          >
            {t(`shell.theme.${scheme}`)}
          </Menu.Item>
        ))}
        {canSignOut && (
          <>
            <Menu.Divider />
            <Menu.Item rightSection={<LogOut size={15} />} onClick={() => setApiKey(null)}>
              {t('shell.signOut')}
            </Menu.Item>
          </>
        )}
      </Menu.Dropdown>
    </Menu>
  )
}
