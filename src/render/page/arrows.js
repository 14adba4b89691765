/* Arrows from one lane to another, where a step of one hold harms another hold. */
import { label } from './axis.js';
import { svg } from './dom.js';
import { placeBar } from './lanes.js';
import { dimUntil } from './marks.js';

/**
 * What a step does to its `other` hold, if it has one.
 * @type {Record<string, string | undefined>}
 */
const HARMS = {
  write: 'overwrites',
  finish: 'overwrites',
  release: 'deletes the lock of',
};

/** @param {Step} step */
export function isHarm({ kind, other, tone }) {
  return Boolean(HARMS[kind] && other && tone);
}

/** With more arrows than this in view, the legend explains them, and they have no words. */
const MOST_WORDED = 3;

/** @param {number} x @param {number} from @param {number} to the height of its point */
export function arrow(x, from, to) {
  const back = to > from ? -6 : 6;
  return svg('path.arrow', { d: `M${x} ${from}V${to}m-4 ${back}l4 ${-back}l4 ${back}` });
}

/**
 * @param {import('./sale_model.js').Sale} sale
 * @param {import('./marks.js').Frame} frame
 * @param {import('./rows.js').Row[]} rows those in view, by their places in the drawing
 */
export function drawArrows(sale, frame, rows) {
  const { from, to, unit } = frame;
  const byNumber = new Map(rows.map((row) => [row.lane.hold.n, row]));
  const harms = rows.flatMap((row) =>
    row.lane.steps.flatMap((step) => {
      const target = isHarm(step) && byNumber.get(step.other ?? 0);
      const isInView = step.at_ms >= from && step.at_ms <= to && row.height >= unit * 1.2;
      return target && isInView ? { step, row, target } : [];
    }),
  );
  /** @type {{ y: number, left: number, right: number }[]} */
  const worded = [];
  return harms.flatMap(({ step, row, target }) => {
    const [x, way] = [frame.x(step.at_ms), Math.sign(target.top - row.top)];
    const [start, end] = [row, target].map((each) => placeBar(sale, frame, each).y);
    const text = `${HARMS[step.kind]} hold ${step.other}`;
    const [y, width] = [start + way * unit * 1.5, text.length * unit * 0.5];
    const isRoomBefore = x - frame.left > width;
    const [left, right] = isRoomBefore ? [x - width, x] : [x, x + width];
    const isClear = worded.every(
      (other) => Math.abs(other.y - y) > unit || other.right < left || other.left > right,
    );
    if (isClear) worded.push({ y, left, right });
    const words =
      isClear &&
      harms.length <= MOST_WORDED &&
      row.height >= unit * 2.6 &&
      label(
        isRoomBefore ? 'harm.haloed.end' : 'harm.haloed',
        x + (isRoomBefore ? -0.7 : 0.7) * unit,
        y,
        text,
      );
    return [arrow(x, start + way * unit * 0.6, end), words || null].map((part) =>
      dimUntil(frame, step.at_ms, part),
    );
  });
}
