import fc from 'fast-check'

const { PROPERTY_SEED, PROPERTY_RUNS, PROPERTY_SECONDS } = process.env

export const propertySeed = Number(PROPERTY_SEED || 20_270_102)

/**
 * Checks `property` with a fixed seed. PROPERTY_SEED overrides the seed. PROPERTY_RUNS (a count) or
 * PROPERTY_SECONDS (a duration) overrides `runCount`.
 */
export async function assertProperty<Inputs>(
  property: fc.IRawProperty<Inputs>,
  runCount = 300,
): Promise<void> {
  const runLimits = PROPERTY_SECONDS
    ? { numRuns: Number.MAX_SAFE_INTEGER, interruptAfterTimeLimit: Number(PROPERTY_SECONDS) * 1000 }
    : { numRuns: Number(PROPERTY_RUNS || runCount) }
  const reportRuns = async (details: fc.RunDetails<Inputs>) => {
    if (details.failed) throw new Error(fc.defaultReportMessage(details), { cause: details.errorInstance })
    if (PROPERTY_SECONDS) console.log(`${details.numRuns} runs, seed ${propertySeed}`)
  }
  await reportRuns(await fc.check(property, { seed: propertySeed, ...runLimits }))
}
