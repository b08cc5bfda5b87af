import { Tabs } from '@mantine/core'
import type { ReactNode } from 'react'

export function TabGroup({ tabs }: { tabs: [title: string, content: ReactNode][] }): ReactNode {
  const panels = tabs.map(([title, content], index) => ({ title, content, value: `tab${index}` }))
  return (
    <Tabs defaultValue="tab0" keepMounted={false}>
      <Tabs.List>
        {panels.map(({ title, value }) => (
          <Tabs.Tab key={value} value={value}>
            {title}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      {panels.map(({ content, value }) => (
        <Tabs.Panel key={value} value={value} pt={16}>
          <div className="section-stack">{content}</div>
        </Tabs.Panel>
      ))}
    </Tabs>
  )
}
