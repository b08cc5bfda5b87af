import { execFileSync, spawnSync } from 'node:child_process'
import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

/** Each program that tests, checks and benchmarks run, with its Debian package. */
const DEBIAN_PACKAGES = {
  chromium: 'chromium',
  curl: 'curl',
  // With make and python3, this compiles better-sqlite3 where no binary of it can be downloaded.
  'g++': 'g++',
  git: 'git',
  initdb: 'postgresql',
  make: 'make',
  openssl: 'openssl',
  pg_restore: 'postgresql-client',
  pgbouncer: 'pgbouncer',
  php: 'php-cli',
  prlimit: 'util-linux',
  promtool: 'prometheus',
  python3: 'python3-venv',
  'redis-server': 'redis-server',
  runuser: 'util-linux',
  script: 'bsdutils',
  setpriv: 'util-linux',
  'systemd-analyze': 'systemd',
  tinyproxy: 'tinyproxy-bin',
}

/** Debian starts these as services, Prometheus on every interface. The tests start their own. */
const AUTOSTARTED_SERVICES = ['pgbouncer', 'postgresql', 'prometheus', 'redis-server']
const POSTGRES_HOME = '/usr/lib/postgresql'

/** Searches the PATH, and Debian's directories for daemons and PostgreSQL. */
function findProgram(name) {
  const versions = existsSync(POSTGRES_HOME) ? readdirSync(POSTGRES_HOME).sort((a, b) => +b - +a) : []
  const postgresDirectories = versions.map((version) => join(POSTGRES_HOME, version, 'bin'))
  const env = {
    ...process.env,
    PATH: [...postgresDirectories, process.env.PATH, '/usr/sbin', '/sbin'].join(':'),
  }
  const result = spawnSync('sh', ['-c', 'command -v "$1"', 'sh', name], { env, encoding: 'utf8' })
  if (result.status !== 0) return undefined
  const path = result.stdout.trim()
  // Without python3-venv, Debian's python3 has `venv` but not `ensurepip`, which `venv` needs.
  if (name === 'python3' && spawnSync(path, ['-c', 'import ensurepip']).status !== 0) return undefined
  return path
}

/** Installs the Debian packages of `names`. If that fails, throws an error that lists the packages. */
function installPrograms(names) {
  const packages = [...new Set(names.map((name) => DEBIAN_PACKAGES[name]))]
  const sudoPrefix = process.getuid?.() === 0 ? [] : ['sudo', '-n']
  const services = packages.filter((name) => AUTOSTARTED_SERVICES.includes(name))
  const script = `
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=300 ${packages.join(' ')} || exit
    for service in ${services.join(' ')}; do systemctl disable --now $service || true; done`
  const errorMessage = `Missing: ${names.join(', ')}. On Debian, run as root: apt-get install ${packages.join(' ')}`
  try {
    // apt cannot run concurrently.
    const [command, ...args] = [...sudoPrefix, 'flock', '/var/lock/lacre-apt', 'sh', '-c', script]
    execFileSync(command, args, { stdio: 'pipe' })
  } catch (cause) {
    throw new Error(errorMessage, { cause })
  }
  if (!names.every(findProgram)) throw new Error(errorMessage)
}

/**
 * Returns the path of a system program, after installing its Debian package if it is missing.
 * @param {keyof typeof DEBIAN_PACKAGES} name
 * @returns {string}
 */
export function ensureSystemProgram(name) {
  const installedPath = findProgram(name)
  if (installedPath) return installedPath
  installPrograms([name])
  return findProgram(name)
}

function installMissingPrograms() {
  const missingPrograms = Object.keys(DEBIAN_PACKAGES).filter((name) => !findProgram(name))
  if (missingPrograms.length === 0) return
  console.error(`Installing the programs that the tests need: ${missingPrograms.join(', ')}`)
  try {
    installPrograms(missingPrograms)
  } catch (error) {
    // Tests that need no missing program can still run. The others fail with the same message.
    console.error(error.message)
  }
}

// `npm test` runs this first, so that no test spends its time on apt, or finds a program half installed.
if (process.argv[1] === fileURLToPath(import.meta.url)) installMissingPrograms()
