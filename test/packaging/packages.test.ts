import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { createServer } from 'node:http'
import { createRequire } from 'node:module'
import { tmpdir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { promisify } from 'node:util'
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest'
import { findFreePort } from '../support/free-port.ts'
import { findBrokenLinks } from './markdown-links.ts'

const INSTALL_TIMEOUT_MS = 600_000
/** Files that a working copy may have in the packed directories. They are created before packing. */
const UNPACKED_FILES = [
  'bench/node_modules/bullmq/README.md',
  'deploy/.env',
  'deploy/privkey.pem',
  'deploy/prometheus/data/wal',
  'deploy/prometheus/lacre.key',
  'examples/.env',
  'examples/demo/lacre-data/lacre.db',
  'examples/demo/node_modules/express/index.js',
  'receivers/php/vendor/autoload.php',
  'receivers/python/.mypy_cache/cache.json',
  'receivers/python/.venv/bin/python',
  'receivers/python/src/lacre_webhooks/__pycache__/_verify.pyc',
]
const temporaryDirectory = mkdtempSync(join(tmpdir(), 'lacre-packaging-'))
const sourceDirectory = join(temporaryDirectory, 'source')
const readVersion = (path) => JSON.parse(readFileSync(join(path, 'package.json'), 'utf8')).version
const getTarballPath = (name) => join(temporaryDirectory, `${name}-${readVersion('.')}.tgz`)
const getToolPath = (name) => resolve('node_modules/.bin', name)

const apiKey = 'an-admin-key-for-the-packaging-test'
const env = {
  // The npm_ variables that `npm test` sets describe this project, not the one being installed into.
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|cache)$)/.test(name)),
  ),
  npm_config_better_sqlite3_local_prebuilds: temporaryDirectory,
  LACRE_API_KEY: apiKey,
}

async function runCommand(cwd, program, ...args) {
  const { stdout } = await promisify(execFile)(program, args, { cwd, env }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`)
  })
  return stdout
}

/** Runs the documented install commands, with npm rejecting any install script that they have not approved. */
async function installPackage(spec) {
  const projectDirectory = mkdtempSync(join(temporaryDirectory, 'project-'))
  await runCommand(projectDirectory, 'npm', 'init', '-y')
  await runCommand(
    projectDirectory,
    'npm',
    'pkg',
    'set',
    'allowScripts.better-sqlite3=true',
    `allowScripts[${spec}]=true`,
    '--json',
  )
  const flags = ['--allow-git=root', '--strict-allow-scripts', '--prefer-offline', '--no-audit']
  await runCommand(projectDirectory, 'npm', 'install', ...flags, spec)
  return projectDirectory
}

beforeAll(async () => {
  // Packing rebuilds dist, which other tests are running, so it happens in a copy.
  const files = (
    await runCommand('.', 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard')
  ).split('\0')
  mkdirSync(sourceDirectory)
  for (const filePath of files.filter(existsSync)) cpSync(filePath, join(sourceDirectory, filePath))
  await runCommand(sourceDirectory, 'git', 'init', '-q')
  await runCommand(sourceDirectory, 'git', 'add', '.')
  await runCommand(
    sourceDirectory,
    'git',
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.com',
    'commit',
    '-qm',
    'Copy',
  )
  for (const filePath of UNPACKED_FILES) {
    mkdirSync(dirname(join(sourceDirectory, filePath)), { recursive: true })
    writeFileSync(join(sourceDirectory, filePath), '')
  }
  symlinkSync(resolve('node_modules'), join(sourceDirectory, 'node_modules'))
  await runCommand(sourceDirectory, 'npm', 'pack', '--pack-destination', temporaryDirectory)
  await runCommand(sourceDirectory, process.execPath, 'scripts/pack-sdk.mjs', temporaryDirectory)

  // The install script of better-sqlite3 still runs, but finds this project's binary and so compiles nothing.
  const sqliteDirectory = 'node_modules/better-sqlite3'
  const prebuiltArchive = `better-sqlite3-v${readVersion(sqliteDirectory)}-node-v${process.versions.modules}-${process.platform}-${process.arch}.tar.gz`
  await runCommand(
    sqliteDirectory,
    'tar',
    '-czf',
    join(temporaryDirectory, prebuiltArchive),
    'build/Release/better_sqlite3.node',
  )
})
afterAll(() => rmSync(temporaryDirectory, { recursive: true, force: true }))

async function extractTarball(name) {
  const directory = mkdtempSync(join(temporaryDirectory, 'extracted-'))
  const listing = await runCommand(directory, 'tar', '-xzvf', getTarballPath(name), '--strip-components=1')
  return {
    directory,
    files: listing
      .trim()
      .replaceAll(/^package\//gm, '')
      .split('\n'),
  }
}

async function expectImportAndRequire(projectDirectory, specifier) {
  const script = `
    const required = require('${specifier}')
    import('${specifier}').then(async (imported) => {
      for (const [verifier, signer] of [[required, imported], [imported, required]]) {
        const header = (await signer.signRequest('{"id":"a"}', 'secret'))['Lacre-Signature']
        const event = await verifier.constructEvent('{"id":"a"}', header, 'secret')
        const error = await verifier.constructEvent('{}', header, 'secret').catch((thrown) => thrown)
        const errorClass = signer.LacreSignatureVerificationError
        console.log(event.id, error instanceof errorClass, new Error() instanceof errorClass)
      }
    })`
  const output = await runCommand(
    projectDirectory,
    process.execPath,
    '--no-experimental-require-module',
    '-e',
    script,
  )
  expect(output.replaceAll(/\p{Cc}\[\d+m/gu, '')).toBe('a true false\na true false\n')
}

test.each(['lacre', 'lacre-sdk'])(
  'publint and are-the-types-wrong report no problem in %s',
  async (name) => {
    expect(
      await runCommand(
        temporaryDirectory,
        getToolPath('publint'),
        'run',
        '--strict',
        '--level',
        'warning',
        getTarballPath(name),
      ),
    ).toContain('All good')
    expect(
      await runCommand(
        temporaryDirectory,
        getToolPath('attw'),
        '--no-definitely-typed',
        getTarballPath(name),
      ),
    ).toContain('No problems found')
  },
  INSTALL_TIMEOUT_MS,
)

test('lacre-sdk installs with no dependency, and loads by import and by require', async () => {
  const projectDirectory = await installPackage(getTarballPath('lacre-sdk'))
  expect(readdirSync(join(projectDirectory, 'node_modules')).filter((name) => !name.startsWith('.'))).toEqual(
    ['lacre-sdk'],
  )
  await expectImportAndRequire(projectDirectory, 'lacre-sdk')
})

test.each([
  ['lacre', ['README.md', 'CHANGELOG.md', 'docs/sdk.md', 'bench/README.md'], 'docs/sdk.md'],
  ['lacre-sdk', ['README.md', 'receivers.md', 'receivers.pt-BR.md'], 'receivers.md'],
])('every relative link in the %s tarball resolves inside it', async (name, expectedPages, expectedLink) => {
  const { directory, files } = await extractTarball(name)
  expect(files).toEqual(expect.arrayContaining(expectedPages))
  expect(readFileSync(join(directory, 'README.md'), 'utf8')).toContain(`](${expectedLink}`)
  expect(findBrokenLinks(directory, files)).toEqual([])
})

test.each(['lacre', 'lacre-sdk'])(
  'the %s tarball has no dependency, cache, key or data file',
  async (name) => {
    const { files } = await extractTarball(name)
    expect(files.filter((filePath) => UNPACKED_FILES.includes(filePath))).toEqual([])
  },
)

test('the types narrow, and fit the real frameworks and clients', async () => {
  expect(await runCommand(sourceDirectory, getToolPath('tsc'), '-p', 'test/packaging')).toBe('')
})

test.each([
  ['npm pack', getTarballPath('lacre')],
  ['a git URL', `git+file://${sourceDirectory}`],
])(
  'installed from %s, npx lacre serve delivers and lacre/sdk verifies',
  async (_origin, spec) => {
    const projectDirectory = await installPackage(spec)
    await expectImportAndRequire(projectDirectory, 'lacre/sdk')
    await runCommand(projectDirectory, process.execPath, '-e', "require('lacre'); require('lacre/outbox')")

    const port = await findFreePort()
    const server = spawn('npx', ['lacre', 'serve', '--port', `${port}`, '--allow-network', '127.0.0.1/32'], {
      cwd: projectDirectory,
      env,
      stdio: ['ignore', 'ignore', 'inherit'],
      detached: true,
    })
    const exited = once(server, 'exit')
    onTestFinished(async () => {
      // npx and the server below it are one process group.
      if (server.exitCode === null) process.kill(-server.pid, 'SIGKILL')
      await exited
    })
    await vi.waitFor(
      async () => expect((await fetch(`http://127.0.0.1:${port}/readyz`)).status).toBe(200),
      60_000,
    )

    const { createHandler, Lacre, toNode } = createRequire(join(projectDirectory, 'index.js'))('lacre/sdk')
    const baseUrl = `http://127.0.0.1:${port}`
    const lacre = new Lacre({ apiKey, baseUrl })
    const receiver = createServer().listen(0, '127.0.0.1')
    onTestFinished(() => receiver.close().closeAllConnections())
    await once(receiver, 'listening')
    const { secret } = await lacre.endpoints.create({
      url: `http://127.0.0.1:${receiver.address().port}/`,
    })
    const received = new Promise((onEvent) =>
      receiver.on('request', toNode(createHandler({ secret, onEvent }))),
    )
    const { id } = await lacre.events.publish({ type: 'deal.won', data: { name: 'Ação' } })
    expect(await received).toMatchObject({ id, type: 'deal.won', data: { name: 'Ação' } })

    // This command loads a package that the server does not.
    await lacre.eventTypes.put('deal.won', { schema: { type: 'string' } })
    expect(await runCommand(projectDirectory, 'npx', 'lacre', 'types', '--server', baseUrl)).toContain(
      'Data = string',
    )
  },
  INSTALL_TIMEOUT_MS,
)
