/* The stock under the lanes, on the same axis of time. */
import { firstPast, label, line, linear } from './axis.js';
import { svg } from './dom.js';
import { dimUntil, markAt, outcomeMark, veil } from './marks.js';
import { figure } from './words.js';

/**
 * @typedef {import('./sale_model.js').Sale} Sale
 * @typedef {import('./marks.js').Frame} Frame
 */

/** @param {Sale} sale @param {number} at */
export function stockAt({ stockChanges: changes, firstStock }, at) {
  return changes[firstPast(changes, ({ at_ms }) => at_ms > at) - 1]?.stock ?? firstStock ?? 0;
}

/**
 * Harmful orders always, and the others while they are few. None hides another of its shape.
 * @param {Sale} sale
 * @param {Frame} frame
 * @param {StockChange[]} changes
 * @param {import('./axis.js').Scale} y
 */
function orderMarks(sale, frame, changes, y) {
  const isCrowded = changes.length > (frame.right - frame.left) / 10;
  /** @type {Map<string, Element | null>} */
  const marks = new Map();
  for (const change of changes) {
    const lane = sale.byNumber.get(change.hold);
    const shape = lane && outcomeMark(lane.hold);
    if (!shape || (isCrowded && shape === 'order')) continue;
    const [left, top] = [frame.x(change.at_ms), y(change.stock)];
    const spot = `${shape} ${Math.round(left / 8)} ${Math.round(top / 8)}`;
    if (!marks.has(spot))
      marks.set(spot, markAt(frame, shape, change.at_ms, top, frame.unit * 0.36));
  }
  return [...marks.values()];
}

/**
 * The figure beside each change that has room for it.
 * @param {Frame} frame
 * @param {StockChange[]} changes
 * @param {import('./axis.js').Scale} y
 */
function levelLabels(frame, changes, y) {
  const { x, unit, right, isWide } = frame;
  if (changes.length > 40) return [];
  return changes.map(({ at_ms, stock }, i) => {
    const text = figure(stock);
    const room =
      (i + 1 < changes.length ? x(changes[i + 1].at_ms) : right + (isWide ? unit * 9 : 0)) -
      x(at_ms);
    return (
      room > unit * (0.55 * text.length + 0.9) &&
      dimUntil(
        frame,
        at_ms,
        label('level.haloed', x(at_ms) + unit * 0.45, y(stock) - unit * 0.6, text),
      )
    );
  });
}

/** @param {Sale} sale @param {Frame} frame @param {number} height */
export function drawStock(sale, frame, height) {
  const all = sale.stockChanges;
  const opening = sale.firstStock ?? 0;
  const changes = all.slice(
    firstPast(all, ({ at_ms }) => at_ms >= frame.from),
    firstPast(all, ({ at_ms }) => at_ms > Math.min(frame.to, frame.shownUntil)),
  );
  const first = frame.from > 0 ? stockAt(sale, Math.min(frame.from, frame.shownUntil)) : opening;
  const most = changes.reduce((value, { stock }) => Math.max(value, stock), first);
  const lowest = changes.reduce((value, { stock }) => Math.min(value, stock), first);
  const least = opening > 100 ? lowest : Math.min(lowest, 0);
  const y = linear(least, most, height - frame.unit * 0.7, frame.unit * 1.2);

  const until = Math.min(frame.to, frame.shownUntil, sale.end, sale.knownUntil);
  const known = changes.filter(({ at_ms }) => at_ms <= until);
  const steps = known.map(
    ({ at_ms, stock }) => `H${frame.x(at_ms).toFixed(1)}V${y(stock).toFixed(1)}`,
  );
  const path = `M${frame.left} ${y(first)}${steps.join('')}H${frame.x(until)}`;
  const isZeroClear =
    least < 0 && most > 0 && Math.min(y(least) - y(0), y(0) - y(most)) > frame.unit;
  const levels = [...new Set([most, least, ...(isZeroClear ? [0] : [])])];
  return [
    ...levels.flatMap((level) => [
      line('grid', frame.left, y(level), frame.right, y(level)),
      label('name', frame.left - frame.unit * 0.9, y(level), figure(level)),
    ]),
    until >= frame.from &&
      svg('path.stock-area', {
        d: `${path}V${y(Math.max(least, Math.min(0, most)))}H${frame.left}Z`,
      }),
    until >= frame.from && svg('path.stock-line', { d: path }),
    ...veil(frame, 0, height),
    ...orderMarks(sale, frame, changes, y),
    ...levelLabels(frame, known, y),
    label('heading', frame.left + frame.unit * 0.4, height - frame.unit * 1.4, 'Stock'),
  ];
}
