/* A sale's report, indexed for drawing. The checker has already decided all that happened. */

/**
 * @typedef {object} Lane a hold, and what the report lists elsewhere about it
 * @property {Hold} hold
 * @property {string} outcome the words beside it
 * @property {Strike[]} faults
 * @property {Renewal[]} renewals
 * @property {Step[]} steps
 * @property {number} start
 * @property {number} end
 * @property {boolean} isEventful a finding names it, or it met a fault
 *
 * @typedef {object} Sale the holds of one lock, or of all the locks
 * @property {SaleReport} report
 * @property {string | null} key null for all the locks
 * @property {Lane[]} lanes by lock, and then by number
 * @property {Map<number, Lane>} byNumber
 * @property {Step[]} steps
 * @property {Finding[]} findings
 * @property {{from: number, to: number}[]} overlaps by their starts
 * @property {number | null} firstStock null if there is no one stock to draw
 * @property {StockChange[]} stockChanges
 * @property {number} end
 * @property {number} knownUntil the report has every hold up to this moment
 */

/** @template T, K @param {T[]} items @param {(item: T) => K} keyOf */
function groupBy(items, keyOf) {
  /** @type {Map<K, T[]>} */
  const groups = new Map();
  for (const item of items) groups.get(keyOf(item))?.push(item) ?? groups.set(keyOf(item), [item]);
  return groups;
}

/** @param {SaleReport} report @param {Hold[]} holds @returns {Lane[]} */
function makeLanes(report, holds) {
  const faults = groupBy(report.strikes, ({ hold }) => hold);
  const renewals = groupBy(report.renewals, ({ hold }) => hold);
  const steps = groupBy(report.steps, ({ hold, other }) => hold ?? other);
  const named = new Set(report.findings.flatMap((finding) => finding.holds));
  const deadlocks = report.findings.filter(({ kind }) => kind === 'deadlock');
  const deadlocked = new Set(deadlocks.flatMap((finding) => finding.holds));
  return holds.map((hold) => {
    const bars = hold.spans.filter(([kind]) => kind !== 'waiting' && kind !== 'lease');
    return {
      hold,
      outcome:
        deadlocked.has(hold.n) && hold.ending !== 'ordered'
          ? `buyer ${hold.buyer}, deadlock`
          : hold.outcome,
      faults: faults.get(hold.n) ?? [],
      renewals: renewals.get(hold.n) ?? [],
      steps: steps.get(hold.n) ?? [],
      start: Math.min(hold.acquired_ms, ...bars.map(([, from]) => from)),
      end: Math.max(hold.acquired_ms, ...bars.map(([, , to]) => to)),
      isEventful:
        named.has(hold.n) || faults.has(hold.n) || hold.oversold || hold.duplicate_of !== null,
    };
  });
}

/**
 * The holds of each lock, in the order of the locks' names. A sale with one lock has one group.
 * @param {SaleReport} report
 */
export function holdsByKey({ holds }) {
  const { compare } = new Intl.Collator('en', { numeric: true });
  return new Map([...groupBy(holds, ({ key }) => key ?? '')].sort(([a], [b]) => compare(a, b)));
}

/** @param {SaleReport} report @param {string | null} key @returns {Sale} */
export function indexSale(report, key) {
  const groups = holdsByKey(report);
  const holds = key === null ? [...groups.values()].flat() : (groups.get(key) ?? []);
  const isOneLock = key !== null || groups.size <= 1;
  const lanes = makeLanes(report, holds);
  const byNumber = new Map(lanes.map((lane) => [lane.hold.n, lane]));
  const steps = report.steps.filter((step) => key === null || (step.key ?? key) === key);
  const opening = steps.find((step) => key === null || step.key === key);
  return {
    report,
    key,
    lanes,
    byNumber,
    steps,
    findings: report.findings.filter(({ holds }) => holds.some((n) => byNumber.has(n))),
    overlaps: (isOneLock ? holds : [])
      .flatMap(({ spans }) => spans.filter(([kind]) => kind === 'overlap'))
      .map(([, from, to]) => ({ from, to }))
      .sort((a, b) => a.from - b.from),
    firstStock: isOneLock ? (opening?.state.stock ?? null) : null,
    stockChanges: report.stock_changes.filter(({ hold }) => key === null || byNumber.has(hold)),
    end: lanes.reduce((last, { end }) => Math.max(last, end), steps.at(-1)?.at_ms ?? 0),
    knownUntil: steps.find(({ kind }) => kind === 'gap')?.at_ms ?? Infinity,
  };
}
