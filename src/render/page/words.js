/* Numbers, times and names, as people say them. */

/** The program's table of titles, tones and meanings, which the page carries. @type {Words} */
export const WORDS = JSON.parse(document.getElementById('words')?.textContent ?? '');

/** Worst first. */
export const VERDICT_NAMES = /** @type {Verdict[]} */ (Object.keys(WORDS.verdicts));

/** The totals that count trouble. */
export const TROUBLE_NAMES = Object.keys(WORDS.measures).filter(
  (name) => WORDS.measures[name].tone,
);

const WHOLE = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 });
const ROUGH = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 3 });
const EXACT = new Intl.NumberFormat('en-US', { maximumFractionDigits: 3 });

/** @param {number} value */
export function figure(value) {
  return (Math.abs(value) >= 100 ? WHOLE : ROUGH).format(value);
}

/** @param {number} ms */
export function time(ms) {
  return ms < 10000 ? `${figure(ms)}\u00a0ms` : `${figure(ms / 1000)}\u00a0s`;
}

/**
 * To the microsecond, which is all that a report knows.
 * @param {number} ms
 */
export function moment(ms) {
  return `${EXACT.format(ms)}\u00a0ms`;
}

/**
 * A round time on an axis.
 * @param {number} ms
 * @param {number} step to the next one
 */
export function tickTime(ms, step = ms) {
  return step >= 500 ? `${EXACT.format(ms / 1000)}\u00a0s` : moment(ms);
}

/**
 * Never rounds "nearly all" up to all.
 * @param {number} share
 */
export function percent(share) {
  return share < 1 && share > 0.999 ? '>99.9%' : `${ROUGH.format(share * 100)}%`;
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${figure(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** @param {string} text */
export function capital(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/**
 * "a, b and c", or "a, b and 7 more".
 * @param {string[]} items
 * @param {number} more how many are left out
 */
export function listed(items, more = 0) {
  const words = more ? [...items, `${figure(more)} more`] : items;
  return words.length > 1 ? `${words.slice(0, -1).join(', ')} and ${words.at(-1)}` : words.join('');
}

/** @param {string} name */
export function measureTitle(name) {
  return WORDS.measures[name]?.title ?? capital(name.replaceAll('_', ' '));
}

/** @param {string} name @param {number} value */
export function measureWords(name, value) {
  return WORDS.measures[name]?.is_time ? time(value) : figure(value);
}

/**
 * The class that colours this value of a measure, such as ".bad"; empty if it is no trouble.
 * @param {string} name
 * @param {number | null} value
 */
export function measureClass(name, value) {
  const tone = WORDS.measures[name]?.tone;
  return value && tone ? `.${tone}` : '';
}
