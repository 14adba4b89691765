/* Draws one hold's lane. */
import { clamp, firstPast, label, line } from './axis.js';
import { svg } from './dom.js';
import { bar, dimUntil, markAt, outcomeMark, stepMark, veil } from './marks.js';
import { LANE_REMS } from './rows.js';
import { figure, time } from './words.js';

/**
 * @typedef {import('./sale_model.js').Lane} Lane
 * @typedef {import('./sale_model.js').Sale} Sale
 * @typedef {import('./marks.js').Frame} Frame
 */

/** @param {Strike} fault */
export function faultWords({ kind, length_ms: length }) {
  return length ? `${kind} ${time(length)}` : kind;
}

/**
 * Those in view, less any too close to the last to tell apart.
 * @template {{at_ms: number}} T
 * @param {Frame} frame
 * @param {T[]} events in order of time
 * @param {number} gap in pixels
 */
function spacedInView(frame, events, gap) {
  /** @type {T[]} */
  const shown = [];
  const first = firstPast(events, ({ at_ms }) => at_ms >= frame.from);
  for (let i = first; events[i]?.at_ms <= frame.to; i++) {
    const last = shown.at(-1);
    if (!last || frame.x(events[i].at_ms) - frame.x(last.at_ms) >= gap) shown.push(events[i]);
  }
  return shown;
}

/** @param {Sale} sale @param {Frame} frame @param {Lane} lane @param {number} y @param {number} thickness */
function laneBars({ overlaps }, frame, { hold }, y, thickness) {
  return hold.spans.map(([kind, from, to]) => {
    if (kind === 'overlap')
      return overlaps.length ? null : bar(frame, kind, from, to, y, thickness * 1.7);
    if (kind !== 'waiting')
      return bar(frame, kind, from, to, y, thickness * (kind === 'lease' ? 1.36 : 1));
    const [start, end] = [Math.max(from, frame.from), Math.min(to, frame.to, frame.shownUntil)];
    return start < end && thickness > 5 && line(kind, frame.x(start), y, frame.x(end), y);
  });
}

/**
 * Beside the first fault where the lane is tall, or else wherever its bar leaves room.
 * @param {Frame} frame
 * @param {Lane} lane
 * @param {number} y
 * @param {boolean} isAboveBar
 */
function faultLabel(frame, { hold, faults: all, start: first }, y, isAboveBar) {
  const faults = all.filter(({ at_ms }) => at_ms <= frame.shownUntil);
  if (!faults.length) return null;
  const text = faults.map(faultWords).join(', ');
  const [room, gap] = [frame.unit * (0.48 * text.length + 1), frame.unit * 0.8];
  const start = frame.x(isAboveBar ? faults[0].at_ms : first);
  const end = frame.x(
    Math.max(
      ...hold.spans.map(([, , to]) => to),
      ...faults.map(({ at_ms, length_ms }) => at_ms + (length_ms ?? 0)),
    ),
  );
  if (start > frame.right || end < frame.left) return null;
  const fitsAfter = (isAboveBar ? start : end) + room < frame.right;
  const x = Math.max(fitsAfter && !isAboveBar ? end : start, frame.left) + gap;
  const words =
    !fitsAfter && start - room > frame.left
      ? label('fault-name.haloed.end', start - gap, y, text)
      : label('fault-name.haloed', x, y, text);
  return dimUntil(frame, faults[0].at_ms, words);
}

/**
 * The hold's token and what it read, inside its bar, as far as there is room.
 * @param {Sale} sale
 * @param {Frame} frame
 * @param {Lane} lane
 * @param {number} y
 */
function readLabel({ report }, frame, { hold }, y) {
  if (hold.read_ms === null || hold.read_ms < frame.from) return null;
  const read = `read ${figure(hold.stock_read ?? 0)}`;
  const token = report.scenario?.update === 'fenced' && hold.token_rank;
  const end = hold.finished_ms ?? hold.spans.find(([kind]) => kind === 'held')?.[2] ?? 0;
  const room = frame.x(Math.min(end, frame.to)) - frame.x(hold.read_ms);
  const text = (token ? [`token ${token}, ${read}`, `token ${token}`] : [read]).find(
    (words) => room > frame.unit * (0.48 * words.length + 1),
  );
  const x = frame.x(hold.read_ms) + frame.unit * 0.45;
  return text && dimUntil(frame, hold.read_ms, label('read.haloed', x, y, text));
}

/**
 * In rem. It is measured, since the font is whichever the reader has.
 * @param {Lane[]} lanes
 */
export function widestOutcome(lanes) {
  const pen = /** @type {CanvasRenderingContext2D} */ (
    document.createElement('canvas').getContext('2d')
  );
  pen.font = `bold 82px ${getComputedStyle(document.body).fontFamily}`; // 100 times 0.82rem
  const forms = new Set(lanes.map(({ outcome }) => outcome.replace(/\d/g, '0')));
  return Math.max(2, ...[...forms].map((words) => pen.measureText(words).width / 100));
}

/**
 * The words on either side: which hold it is, and what came of it.
 * @param {Frame} frame
 * @param {Lane} lane
 * @param {number} y
 * @param {number} height
 * @param {boolean} isThin
 */
function margins({ left, right, unit, isWide, now, chosen }, lane, y, height, isThin) {
  const { hold } = lane;
  const tag = { x: 0, y: y - height / 2, width: left - unit * 0.6, height, rx: 4 };
  const name = hold.oversold || hold.duplicate_of ? 'outcome.harm' : 'outcome';
  const last = lane.steps.filter((step) => stepMark(step) === 'undo').at(-1);
  const isTold = now >= (last?.at_ms ?? hold.finished_ms ?? lane.faults.at(-1)?.at_ms ?? lane.end);
  return [
    chosen.includes(lane) && svg('rect.chosen', tag),
    label('name', left - unit * 0.9, y, isWide ? `hold ${hold.n}` : String(hold.n)),
    isWide && isTold && !isThin && label(name, right + unit * 1.1, y, lane.outcome),
  ];
}

/** @param {Frame} frame @param {Lane} lane @param {number} y @param {number} radius */
function laneMarks(frame, { hold, renewals, steps }, y, radius) {
  const stepMarks = (/** @type {string} */ name, /** @type {number} */ top) =>
    spacedInView(
      frame,
      steps.filter((step) => stepMark(step) === name),
      radius * 2.2,
    ).map(({ at_ms }) => markAt(frame, name, at_ms, top, radius));
  return [
    ...spacedInView(frame, renewals, 6).map(({ renewed, at_ms }) =>
      markAt(frame, renewed ? 'renewal' : 'unrenewed', at_ms, y, radius),
    ),
    ...stepMarks('refused', y),
    markAt(frame, outcomeMark(hold), hold.finished_ms, y, radius),
    // These come a round trip from the order, so they stand below it.
    ...stepMarks('check', y + radius * 1.5),
    ...stepMarks('undo', y + radius * 1.5),
  ];
}

/**
 * The middle of a lane's bar. A tall lane keeps room above it for faults.
 * @param {Sale} sale
 * @param {Frame} frame
 * @param {{top: number, height: number}} row
 */
export function placeBar({ report }, { unit }, { top, height }) {
  const headroom = height >= unit * 2.6 && report.strikes.length > 0 ? unit : 0;
  return { headroom, y: top + height / 2 + headroom * 0.62 };
}

/**
 * A thin lane has few words, and only its harm is marked.
 * @param {Sale} sale
 * @param {Frame} frame
 * @param {import('./rows.js').Row} row
 */
export function drawLane(sale, frame, { lane, top, height, isNamed }) {
  const { hold, faults } = lane;
  const { unit } = frame;
  const isThin = height < unit * LANE_REMS.named - 0.01;
  const { headroom, y } = placeBar(sale, frame, { top, height });
  const thickness = Math.min((height - headroom) * (isThin ? 0.72 : 0.58), unit * 1.5);
  const radius = clamp(thickness * 0.5, isThin ? 3.5 : 5, unit * 0.55);
  const faultY = headroom ? y - thickness * 0.68 - unit * 0.25 : y;
  const lasting = faults.filter(({ kind, length_ms }) => length_ms && kind !== 'clock-jump');
  const didHarm = hold.oversold || hold.duplicate_of;
  return svg(
    height < unit * 0.95 ? 'g.lane.low' : 'g.lane',
    { 'data-hold': hold.n },
    isNamed ? margins(frame, lane, y, Math.min(height, unit * 1.5), isThin) : [],
    laneBars(sale, frame, lane, y, thickness),
    lasting.map(({ at_ms, length_ms }) =>
      bar(frame, 'lasting', at_ms, at_ms + (length_ms ?? 0), faultY, unit * 0.28),
    ),
    veil(frame, top, height),
    isThin
      ? markAt(frame, didHarm ? outcomeMark(hold) : null, hold.finished_ms, y, radius)
      : laneMarks(frame, lane, y, radius),
    thickness >= unit * 0.9 && readLabel(sale, frame, lane, y),
    faults.map(({ at_ms }) => markAt(frame, 'fault', at_ms, faultY - headroom * 0.2, radius * 1.1)),
    !isThin && faultLabel(frame, lane, faultY - headroom * 0.62, headroom > 0),
  );
}

/**
 * Where several locks are shown, each one's lanes begin with its name, as far as there is room.
 * @param {Frame} frame
 * @param {import('./rows.js').Row[]} rows
 */
export function drawKeyNames({ right, unit }, rows) {
  let named = -Infinity;
  return rows.flatMap(({ lane: { hold }, top }, i) => {
    const y = Math.max(top, 0);
    if (!hold.key || hold.key === rows[i - 1]?.lane.hold.key) return [];
    const divider = line('divider', 0, y, right, y);
    if (y < named + unit * 0.9) return top < 0 ? [] : [divider];
    named = y;
    return [divider, label('heading.end', right, y + unit * 0.55, hold.key)];
  });
}
