import { execFileSync } from 'node:child_process'
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { findBrokenLinks } from './markdown-links.ts'

test('every relative link and anchor in the Markdown files of the repository resolves', () => {
  const args = ['ls-files', '-z', '--cached', '--others', '--exclude-standard']
  const files = execFileSync('git', args, { encoding: 'utf8' }).split('\0').filter(existsSync)
  expect(files).toContain('README.md')
  expect(findBrokenLinks('.', files)).toEqual([])
})

test('findBrokenLinks reports missing files, images and headings, and nothing else', () => {
  const directory = mkdtempSync(join(tmpdir(), 'lacre-links-'))
  onTestFinished(() => rmSync(directory, { recursive: true }))
  const paragraphs = [
    "# The `a_b` option's ação",
    '## Usage',
    '## Usage',
    '[a](#the-a_b-options-ação) [b](page.md#usage-1) [c](images/) ![d](images/a.png) [e](https://example.com)',
    '`handlers[type](event)`',
    '[f](missing.md) [g](#usage-2) ![h](images/b.png) <img src="c.png"> [i][reference] [j](../page.md)',
    '[reference]: page.md#missing',
  ]
  writeFileSync(join(directory, 'page.md'), paragraphs.join('\n\n'))
  expect(findBrokenLinks(directory, ['page.md', 'images/a.png'])).toEqual(
    ['missing.md', '#usage-2', 'images/b.png', 'c.png', 'page.md#missing', '../page.md'].map(
      (link) => `page.md: ${link}`,
    ),
  )
})
