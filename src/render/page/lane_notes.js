/* What explains the lanes: the details of one hold, and the legend. */
import { arrow, isHarm } from './arrows.js';
import { line } from './axis.js';
import { clockOf } from './clock.js';
import { definitions, html, svg } from './dom.js';
import { faultWords } from './lanes.js';
import { MARKS, mark, outcomeMark, stepMark } from './marks.js';
import { legendOf } from './parts.js';
import { WORDS, capital, figure, time } from './words.js';

/**
 * @typedef {import('./sale_model.js').Lane} Lane
 * @typedef {import('./sale_model.js').Sale} Sale
 */

/** @param {Sale} sale @param {Lane} lane */
export function laneDetails({ report }, { hold, faults, renewals }) {
  const at = (/** @type {number | null} */ ms) => ms !== null && clockOf(report).moment(ms);
  const failed = renewals.filter(({ renewed }) => !renewed).length;
  /** @type {[string, string][]} */
  const spans = hold.spans.map(([kind, from, to]) =>
    kind === 'lease'
      ? ['Lease', `until ${at(to)}`]
      : [capital(WORDS.spans[kind].title), `${time(to - from)}, until ${at(to)}`],
  );
  return [
    html('strong', `Hold ${hold.n}${hold.buyer ? `, buyer ${hold.buyer}` : ''}`),
    definitions([
      ['Lock', hold.key],
      ['Began at', at(hold.acquired_ms)],
      ['Token', hold.token_rank ? String(hold.token_rank) : null],
      ...spans,
      ['Read', hold.stock_read !== null && `a stock of ${figure(hold.stock_read)}`],
      ['Work', hold.work_ms !== null && time(hold.work_ms)],
      ['Faults', faults.map(faultWords).join(', ')],
      [
        'Renewals',
        renewals.length > 0 &&
          `${figure(renewals.length)}${failed ? `, of which ${figure(failed)} failed` : ''}`,
      ],
      ['Finished at', at(hold.finished_ms)],
      ['Outcome', hold.outcome],
      ['First sold by', hold.duplicate_of !== null && `hold ${hold.duplicate_of}`],
      [
        'Release',
        report.lock_scope !== 'none' &&
          (hold.released_ms === null ? 'none' : `${hold.release}, at ${at(hold.released_ms)}`),
      ],
    ]),
  ];
}

/** @param {string} kind */
function spanSample(kind) {
  if (kind === 'waiting') return line(kind, 1, 8, 23, 8);
  const height = kind === 'lease' || kind === 'overlap' ? 15 : 12;
  return svg(`rect.${kind}`, { x: 1, y: 8 - height / 2, width: 22, height });
}

/**
 * Only the bars and marks that this sale has had, up to a moment.
 * @param {Sale} sale
 * @param {number} until
 */
export function legend({ lanes }, until) {
  const used = new Set();
  const note = (/** @type {unknown} */ name, /** @type {number | null} */ at) =>
    at !== null && at <= until && used.add(name);
  for (const { hold, faults, renewals, steps } of lanes) {
    for (const [kind, from] of hold.spans) note(kind, from);
    for (const step of steps) note(isHarm(step) ? 'arrow' : stepMark(step), step.at_ms);
    for (const { renewed, at_ms } of renewals) note(renewed ? 'renewal' : 'unrenewed', at_ms);
    for (const { at_ms } of faults) note('fault', at_ms);
    note(outcomeMark(hold), hold.finished_ms);
  }
  /** @type {Parameters<typeof legendOf>[0]} */
  const entries = [];
  for (const [kind, { title }] of Object.entries(WORDS.spans))
    entries.push([used.has(kind), title, spanSample(kind)]);
  for (const [name, [title]] of Object.entries(MARKS)) {
    const under = name === 'renewal' ? [spanSample('held')] : [];
    entries.push([used.has(name), title, ...under, mark(name, 12, 8, 7)]);
  }
  entries.push([used.has('arrow'), 'overwrite or foreign release', arrow(12, 1, 15)]);
  return legendOf(entries);
}
