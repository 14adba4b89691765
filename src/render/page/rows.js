/* Which part of a sale the timeline opens on, and which lanes it shows for a stretch of time. */
import { clamp } from './axis.js';
import { WORDS } from './words.js';

/**
 * @typedef {import('./sale_model.js').Lane} Lane
 * @typedef {{lane: Lane, top: number, height: number, isNamed: boolean}} Row
 *
 * @typedef {object} Room
 * @property {number} from the time in view
 * @property {number} to
 * @property {number} height for all the lanes together
 * @property {number} unit the size of the type
 */

/** A lane's heights, in rem: with no room for words, with room for its name, easy to read, at most. */
export const LANE_REMS = { thin: 0.2, named: 0.8, easy: 1.6, tall: 3.6 };

/** A sale with no more holds than this opens whole. */
export const FEW_HOLDS = 40;
const SCREENFUL = 20;
const WORST_FIRST = ['bad', 'stuck', 'warning', 'neutral'];

/** The first of the worst findings that name a hold. @param {Finding[]} findings */
export function worstFinding(findings) {
  return WORST_FIRST.map((tone) =>
    findings.find(({ kind, holds }) => holds.length > 0 && WORDS.findings[kind].tone === tone),
  ).find(Boolean);
}

/**
 * How many lanes come before the last ones, which only find that the stock is gone.
 * @param {Lane[]} lanes
 * @param {Lane[]} chosen
 */
export function countBusy(lanes, chosen = []) {
  const isIdle = (/** @type {Lane} */ lane) =>
    (lane.hold.stock_read ?? 1) <= 0 && !lane.isEventful && !chosen.includes(lane);
  let count = lanes.length;
  while (count > 0 && isIdle(lanes[count - 1])) count--;
  return count;
}

/**
 * The time that these lanes take up, with a margin.
 * @param {Lane[]} lanes
 * @param {...number} moments to include as well
 * @returns {[number, number]}
 */
export function timeAround(lanes, ...moments) {
  const from = Math.min(...moments, ...lanes.map(({ start }) => start));
  const to = Math.max(...moments, ...lanes.map(({ end }) => end));
  return [from - (to - from) * 0.06, to + (to - from) * 0.06];
}

/**
 * The whole of a small sale, unless its worst finding would be too small to see. Of a larger one,
 * the holds around that finding, or else the first holds.
 * @param {import('./sale_model.js').Sale} sale
 * @returns {{view: [number, number], lane?: Lane}}
 */
export function openingView({ key, lanes, byNumber, steps, findings, end }) {
  const busy = countBusy(lanes);
  if (busy === 0) return { view: [0, end] };
  const named = (worstFinding(findings)?.holds ?? []).flatMap((n) => byNumber.get(n) ?? []);
  if (busy <= FEW_HOLDS) {
    const isWhole = key === null && lanes.length <= FEW_HOLDS;
    const returns = steps.filter(({ kind }) => kind === 'return').map(({ at_ms }) => at_ms);
    const [from, to] = isWhole ? [0, end] : timeAround(lanes.slice(0, busy), ...returns);
    const close = timeAround(named);
    const isTiny = close[1] > close[0] && close[1] - close[0] < (to - from) / 50;
    return isTiny ? { view: close, lane: named[0] } : { view: [from, to] };
  }
  const first = clamp(Math.min(...named.map((lane) => lanes.indexOf(lane))) - 3, 0, busy - 1);
  const around = named.length ? lanes.slice(first, first + 10) : lanes.slice(0, SCREENFUL);
  return { view: timeAround([...named, ...around]), lane: named[0] };
}

/**
 * About `count` lanes, evenly spread. It keeps the chosen, and prefers the eventful.
 * @param {Lane[]} lanes
 * @param {Lane[]} chosen
 * @param {number} count
 */
function sampleLanes(lanes, chosen, count) {
  const kept = new Set(chosen);
  const length = (/** @type {Lane} */ { start, end }) => end - start;
  const better = (/** @type {Lane} */ a, /** @type {Lane} */ b) =>
    (Number(b.isEventful) - Number(a.isEventful) || length(b) - length(a)) > 0 ? b : a;
  const stride = Math.ceil(lanes.length / Math.max(count - chosen.length, 1));
  for (let i = 0; i < lanes.length; i += stride)
    kept.add(lanes.slice(i, i + stride).reduce(better));
  return lanes.filter((lane) => kept.has(lane));
}

/**
 * The lanes in view, and each one's height. The quiet ones get thinner to fit, and then there are
 * fewer. Only a crowd that no zoom could part is left to scroll.
 * @param {Lane[]} all
 * @param {Lane[]} chosen
 * @param {Room} room
 * @returns {[Lane[], (lane: Lane) => number]}
 */
function fitLanes(all, chosen, { from, to, height, unit }) {
  const [thin, named, easy, tall] = Object.values(LANE_REMS).map((rems) => rems * unit);
  const capacity = Math.floor(height / named);
  if (all.length <= capacity) return [all, () => Math.min(height / all.length, tall)];

  const lanes = all.filter(
    (lane) => (lane.start <= to && lane.end >= from) || chosen.includes(lane),
  );
  const busy = lanes.slice(0, countBusy(lanes, chosen) || lanes.length);
  const shares = Math.min(lanes.length, Math.max(busy.length + 1.5, 12));
  if (busy.length <= capacity) return [lanes, () => clamp(height / shares, named, tall)];

  const isCrowd = busy.filter(({ start, end }) => end - start > (to - from) / 4).length > capacity;
  const places = chosen.map((lane) => lanes.indexOf(lane));
  if (isCrowd && Math.max(...places) - Math.min(...places) < capacity - 1)
    return [lanes, () => named];

  for (const notable of [busy.filter((lane) => lane.isEventful || chosen.includes(lane)), chosen]) {
    const quiet = busy.length - notable.length;
    const large = Math.min((height - quiet * thin) / notable.length, easy);
    const small = Math.min((height - notable.length * large) / quiet, named);
    if (quiet * thin <= height && large >= named)
      return [lanes, (lane) => (notable.includes(lane) ? large : small)];
  }
  const sample = sampleLanes(lanes, chosen, capacity);
  return [sample, () => Math.min(height / sample.length, easy)];
}

/** @param {Lane[]} all @param {Lane[]} chosen @param {Room} room @returns {Row[]} */
export function layOutRows(all, chosen, room) {
  const [lanes, heightOf] = fitLanes(all, chosen, room);
  const nameHeight = LANE_REMS.named * room.unit;
  let [bottom, lastName] = [0, -nameHeight];
  /** @type {Row[]} */
  const rows = [];
  for (const lane of lanes) {
    const [top, height] = [bottom, heightOf(lane)];
    const isTall = height >= nameHeight;
    // Of thin lanes, only a few are named, and none that would touch a taller one's name.
    const isNamed = isTall || top >= lastName + nameHeight * 1.5;
    if (isTall)
      for (let i = rows.length - 1; rows[i]?.top > top - nameHeight; i--)
        rows[i].isNamed = rows[i].height >= nameHeight;
    bottom += height;
    if (isNamed) lastName = top + height / 2;
    rows.push({ lane, top, height, isNamed });
  }
  return rows;
}
