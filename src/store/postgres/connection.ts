import pg from 'pg'
import { getErrorCode, getErrorMessage } from '../../lib/errors.ts'

type Callback = (error?: unknown) => void

const MISSING_PASSWORD_MESSAGE = /client password must be/
const UNTRUSTED_CERTIFICATE_CODES = /SELF_SIGNED_CERT|^UNABLE_TO_(GET_ISSUER_CERT|VERIFY_LEAF_SIGNATURE)/

/** Any failure to open a connection: DNS, TCP, TLS or authentication. */
export class ConnectError extends Error {}

function describeConnectError(error: unknown): string {
  const message = getErrorMessage(error)
  const code = getErrorCode(error)
  if (MISSING_PASSWORD_MESSAGE.test(message)) return 'the server asks for a password, and the URL has none'
  if (UNTRUSTED_CERTIFICATE_CODES.test(code))
    return `the server's certificate is not trusted (${message}). In the URL, set sslrootcert to the path of its CA certificate. To encrypt without verification, set uselibpqcompat=true&sslmode=require and no sslrootcert.`
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID')
    return `the server's certificate is for another host (${message.trim()}). Use that host in the URL. To verify only the CA, set uselibpqcompat=true&sslmode=verify-ca and sslrootcert.`
  return message
}

/** The `pg.Client` constructor reads the URL's certificate files, and throws if it cannot. */
function findConfigError(config: pg.ClientConfig | undefined): ConnectError | null {
  try {
    new pg.Client(config)
    return null
  } catch (error) {
    const message = getErrorMessage(error)
    const isFileError = error instanceof Error && 'syscall' in error
    return new ConnectError(
      isFileError ? `cannot read the file of sslrootcert, sslcert or sslkey (${message})` : message,
    )
  }
}

/** A `pg` client that never leaves its socket open, which would prevent the process from exiting. */
export class Connection extends pg.Client {
  readonly #configError: ConnectError | null

  /** Defers an error to `connect`: clients are also created in callbacks, where it would crash the process. */
  constructor(config?: pg.ClientConfig) {
    const configError = findConfigError(config)
    super(configError ? {} : config)
    this.#configError = configError
  }

  /** Closes the socket without a Terminate message. */
  #destroySocket(): void {
    this.connection.stream.destroy()
  }

  override connect(): Promise<pg.Client>
  override connect(callback: Callback): void
  override connect(callback?: Callback): Promise<pg.Client> | undefined {
    const connected = (this.#configError ? Promise.reject(this.#configError) : super.connect()).catch(
      (error) => {
        // After a client-side failure, the server keeps waiting for authentication.
        this.#destroySocket()
        throw new ConnectError(describeConnectError(error))
      },
    )
    if (!callback) return connected
    connected.then(() => callback(), callback)
    return undefined
  }

  override end(): Promise<void>
  override end(callback: Callback): void
  override end(callback?: Callback): Promise<void> | undefined {
    // An unresponsive server would never close its side.
    this.connection.stream.once('finish', () => this.#destroySocket())
    const ended = super.end()
    if (!callback) return ended
    void ended.then(callback)
    return undefined
  }
}
