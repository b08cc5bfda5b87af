import type { Command } from 'commander'
import { LOCALES } from '../domain/access.ts'
import type { Contact, Locale, PortalLinkCreate, Tenant } from '../sdk/api/types.ts'
import { createEnumParser, createListParser, throwExpected } from '../settings/parsers.ts'
import {
  type ApiFlags,
  addDeleteCommand,
  addListCommand,
  createClient,
  createCommandGroup,
  setApiAction,
} from './api-command.ts'
import { createFlagParser, parseSeconds } from './flag-parsers.ts'
import { type Columns, type ListFlags, printList, printRecord } from './output.ts'

function parseLocale(text: string): Locale {
  const locale = LOCALES.find((candidate) => candidate.toLowerCase() === text.trim().toLowerCase())
  return locale ?? throwExpected(`in the language ${LOCALES.join(' or ')}`, text)
}

function parseContact(text: string): Contact {
  const [email = '', ...localeParts] = text.split(':')
  return {
    email: email.trim(),
    locale: localeParts.length > 0 ? parseLocale(localeParts.join(':')) : undefined,
  }
}

const COLUMNS: Columns<Tenant> = {
  ID: ({ id }) => id,
  NAME: ({ name }) => name,
  CONTACTS: ({ contacts }) => contacts.map(({ email, locale }) => (locale ? `${email}:${locale}` : email)),
}

export const command: Command = createCommandGroup(
  'tenants',
  "Set tenants' contacts, and open their portals.",
  "lacre tenants update acme --name 'Acme Ltda' --contacts ops@example.com,ti@example.com:pt-BR",
  'lacre tenants link acme --role viewer --expires-in 2h',
)

setApiAction(
  addListCommand(command, 'List tenants.').option('--search <text>', 'a substring of the id or the name'),
  ({ search, ...flags }: ApiFlags & ListFlags & { search?: string }) =>
    printList((page) => createClient(flags).tenants.list({ search, ...page }), COLUMNS, flags),
)

setApiAction(command.command('get <id>').description('Show a tenant.'), async (id: string, flags: ApiFlags) =>
  printRecord(await createClient(flags).tenants.get(id), flags),
)

setApiAction(
  command
    .command('update <id>')
    .description("Set a tenant's name, and who is emailed when an endpoint fails.")
    .option('--name <name>', 'the display name; empty to remove it')
    .option(
      '--contacts <list>',
      'the complete list, each as email or email:pt-BR; or none',
      createFlagParser(createListParser(parseContact)),
    ),
  async (id: string, { name, contacts, ...flags }: ApiFlags & { name?: string; contacts?: Contact[] }) => {
    if (name === undefined && contacts === undefined) throw new TypeError('Specify --name or --contacts.')
    const update = { name: name === '' ? null : name, contacts }
    await printRecord(await createClient(flags).tenants.update(id, update), flags)
  },
)

addDeleteCommand(command, 'erase <id>', 'Permanently erase a tenant and all its data.', (client, id) =>
  client.tenants.erase(id),
)

setApiAction(
  command
    .command('link <id>')
    .description("Create a link that opens a tenant's portal.")
    .option(
      '--role <role>',
      'manager (the default) or viewer',
      createFlagParser(createEnumParser('manager', 'viewer')),
    )
    .option('--locale <locale>', LOCALES.join(' or '), createFlagParser(parseLocale))
    .option('--expires-in <duration>', 'the lifetime of the link (default: 1h)', parseSeconds),
  async (id: string, { role, locale, ...flags }: ApiFlags & PortalLinkCreate & { expiresIn?: number }) => {
    const link = { role, locale, expires_in_seconds: flags.expiresIn }
    await printRecord(await createClient(flags).portalLinks.create(id, link), flags)
  },
)
