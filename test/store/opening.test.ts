import { createHash } from 'node:crypto'
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { MIGRATIONS } from '../../src/store/schema/migrations.ts'
import { getDatabasePath, getKeyPath, prepareDataDirectory } from '../../src/store/sqlite/data-directory.ts'
import { openSqlite } from '../../src/store/sqlite/open.ts'
import { describeEachEngine, sqliteEngine } from '../support/stores.ts'
import { addEndpoint, enqueueDelivery } from './fixtures.ts'

const LATEST_VERSION = MIGRATIONS.length
const matchStartError = (expectedText: string) => ({
  name: 'StartError',
  message: expect.stringContaining(expectedText),
})

describeEachEngine((engine) => {
  test('migrates once, and keeps its data', async () => {
    const database = await engine.createDatabase()
    const firstStore = await database.openStore()
    const { id } = await enqueueDelivery(firstStore, await addEndpoint(firstStore))
    await firstStore.close()
    const secondStore = await database.openStore()
    expect([firstStore.schema, secondStore.schema]).toEqual([
      { fromVersion: 0, toVersion: LATEST_VERSION },
      { fromVersion: LATEST_VERSION, toVersion: LATEST_VERSION },
    ])
    expect((await secondStore.reader.getDelivery(id))?.status).toBe('pending')
  })

  test.each([
    ['a newer schema', `UPDATE meta SET value = '999' WHERE name = 'schema_version'`, 'newer Lacre'],
    ['a wrong key', `UPDATE meta SET value = 'key two' WHERE name = 'key_check'`, 'encryption key'],
  ])('rejects %s, and changes nothing', async (_, statement, expectedText) => {
    const database = await engine.createDatabase()
    await (await database.openStore()).close()
    await database.runSql(statement)
    const readState = () =>
      engine.name === 'SQLite'
        ? createHash('sha256').update(readFileSync(database.location)).digest('hex')
        : database.runSql('SELECT xmin, * FROM meta ORDER BY name')
    const stateBefore = await readState()
    await expect(database.openStore()).rejects.toMatchObject(matchStartError(expectedText))
    expect(await readState()).toEqual(stateBefore)
  })

  test('opens without a key, and stores the first one that it is opened with', async () => {
    const database = await engine.createDatabase()
    for (const keyCheckValue of [null, 'key two', null])
      await (await database.openStore(keyCheckValue)).close()
    await expect(database.openStore('key one')).rejects.toMatchObject(matchStartError('encryption key'))
  })

  test('completes every call made before close(), and rejects later calls', async () => {
    const store = await engine.createStore()
    const calls = Array.from({ length: 20 }, () => [
      store.listRunningJobs(),
      store.reader.getOverview(0),
    ]).flat()
    const outcomes = Promise.allSettled(calls)
    await Promise.all([store.close(), store.close()])
    expect((await outcomes).filter(({ status }) => status === 'rejected')).toEqual([])
    await expect(store.listRunningJobs()).rejects.toMatchObject({ code: 'unavailable' })
    await expect(store.reader.getOverview(0)).rejects.toMatchObject({ code: 'unavailable' })
  })
})

describe('a SQLite file', () => {
  test('has one server at a time, though a command may open it while that server runs', async () => {
    const database = await sqliteEngine.createDatabase()
    const server = await database.openStore()
    await expect(database.openStore()).rejects.toMatchObject(matchStartError('already serving'))
    await expect(database.openStore()).rejects.toMatchObject(matchStartError('already serving'))

    const command = await openSqlite({
      databasePath: database.location,
      holdsServerLock: false,
      keyCheckValue: null,
    })
    const { id } = await addEndpoint(command)
    await command.close()
    expect(await server.getEndpoint(id)).toBeDefined()
    await server.close()
    await database.openStore()
  })

  test('is rejected and left unchanged if it is not a database', async () => {
    const database = await sqliteEngine.createDatabase()
    const text = 'not a database\n'.repeat(100)
    writeFileSync(database.location, text)
    await expect(database.openStore()).rejects.toMatchObject(matchStartError('not a database'))
    expect(readFileSync(database.location, 'utf8')).toBe(text)
  })
})

describe('a data directory', () => {
  function createDirectoryPath() {
    const parent = mkdtempSync(join(tmpdir(), 'lacre-data-'))
    onTestFinished(() => rmSync(parent, { recursive: true }))
    return join(parent, 'data')
  }

  test('is private, and keeps its key however an editor saves it', () => {
    const directory = createDirectoryPath()
    const key = prepareDataDirectory(directory, null)
    const modes = [directory, getKeyPath(directory), getDatabasePath(directory)].map(
      (path) => statSync(path).mode & 0o777,
    )
    expect(modes).toEqual([0o700, 0o600, 0o600])
    writeFileSync(getKeyPath(directory), `\ufeff${key}\r\n\r\n`)
    expect(prepareDataDirectory(directory, null)).toBe(key)
  })

  test('never gets a new key if it already has a database', () => {
    const directory = createDirectoryPath()
    prepareDataDirectory(directory, null)
    writeFileSync(getDatabasePath(directory), 'data')
    writeFileSync(getKeyPath(directory), 'abc')
    expect(() => prepareDataDirectory(directory, null)).toThrow('not 64 hex')
    rmSync(getKeyPath(directory))
    expect(() => prepareDataDirectory(directory, null)).toThrow('is missing')
  })
})
