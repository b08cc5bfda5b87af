import { createCertificate } from '../harness/certificate.ts'
import { createFixedRateTrial, createSaturationTrial } from '../harness/measure.ts'
import { SLOW_RESPONSE_MS, startReceiver } from '../harness/receiver.ts'
import { interleaveTrials } from '../harness/rounds.ts'
import { Workload } from '../harness/workload.ts'
import type { Options } from '../options.ts'
import { toCaseRows, toCostColumns } from '../report/columns.ts'
import type { Row, Table } from '../report/table.ts'
import { startLacre } from '../senders/lacre.ts'

async function measureManyEndpoints(options: Options): Promise<Table> {
  const { certificatePath: file, ...tls } = createCertificate()
  const tenantCount = Math.ceil(options.endpoints / 10)
  // One port per endpoint, so that no two can share a connection.
  const origins = await Promise.all(Array.from({ length: tenantCount }, () => startReceiver({ tls })))
  const lacre = await startLacre({ environment: { NODE_EXTRA_CA_CERTS: file } })
  const trials = {
    Instant: createSaturationTrial(await Workload.create(lacre, { tenantCount, origins })),
    [`${SLOW_RESPONSE_MS} ms`]: createSaturationTrial(
      await Workload.create(lacre, { tenantCount, origins, behaviour: 'slow' }),
    ),
  }
  // A longer warm-up, for the thousands of TLS handshakes.
  const rows = toCaseRows(await interleaveTrials(trials, { ...options, warmUp: options.warmUp * 6 }))
  await lacre.stop()
  return { title: `${tenantCount} HTTPS receivers, each on its own port`, rows }
}

async function measureSingleEndpoint(options: Options): Promise<Table> {
  const origins = [await startReceiver()]
  const trial = createFixedRateTrial(
    await Workload.create(await startLacre(), { tenantCount: 1, origins, behaviour: 'slow' }),
    1000,
  )
  const rows: Row[] = []
  for (const caseName of ['From cold', 'After concurrency has ramped up']) {
    rows.push({ Case: caseName, ...toCostColumns(await trial({ ...options, seconds: options.seconds * 2 })) })
  }
  return { title: `One endpoint that takes ${SLOW_RESPONSE_MS} ms, offered 1,000 per second`, rows }
}

export async function runBenchmark(options: Options): Promise<Table[]> {
  return [await measureManyEndpoints(options), await measureSingleEndpoint(options)]
}
