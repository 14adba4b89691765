/* The names and figures that tune's chart and tables share. */
import { percent, time } from './words.js';

/** @type {Record<string, string>} */
const MARK_NAMES = {
  round_ms: 'advised',
  shortest_ms: 'shortest',
  checked_ms: 'checked',
  present_ms: 'current',
  p99_ms: 'p99 of the work',
};

export const POINT_HEADINGS = [
  'Sales with an overrun',
  'Corrupt sales',
  'A crash blocks buyers for',
];

/** @param {TuneReport} report @param {number} ttl */
export function marksAt(report, ttl) {
  return Object.keys(MARK_NAMES)
    .filter((key) => report.marks[key] === ttl)
    .map((key) => MARK_NAMES[key])
    .join(', ');
}

/**
 * The chance of an overrun, and the range for a corrupt sale.
 * @param {TuneReport} report
 * @param {number} overrun
 * @param {Chances} chances
 */
export function chanceFigures({ risk }, overrun, chances) {
  const { beyond_data, risk_at_most } = chances;
  const [low, high] = chances.corrupt_ci95;
  const least = Math.min(1e-6, risk / 100);
  const chance = (/** @type {number} */ share) =>
    share > 0 && share < least ? `<${percent(least)}` : percent(share);
  const upTo = high === 1 ? 'unknown' : `up to ${percent(high)}`;
  const range = low < least ? upTo : `${percent(low)} to ${percent(high)}`;
  const beyond = risk_at_most ? `up to ${percent(risk_at_most)}` : 'unknown';
  return [beyond_data ? beyond : chance(overrun), high < least ? chance(high) : range];
}

/** @param {TuneReport} report @param {CurvePoint} point */
export function pointFigures(report, point) {
  const stall = point.crash_stall_ms === null ? '–' : time(point.crash_stall_ms);
  return [...chanceFigures(report, point.risk, point), stall];
}
