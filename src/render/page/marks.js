/* The bars, marks and patterns that the lanes, the stock and the legend are drawn with. */
import { line } from './axis.js';
import { svg } from './dom.js';

/**
 * @typedef {object} Frame the part of the sale that is in view, and where it is drawn
 * @property {number} from
 * @property {number} to
 * @property {number} left
 * @property {number} right
 * @property {number} unit the size of the type
 * @property {boolean} isWide so there is room for words beside the lanes
 * @property {import('./sale_model.js').Lane[]} chosen
 * @property {number} now the moment that the steps have reached; what is later is faint
 * @property {number} shownUntil what is later is not drawn at all
 * @property {import('./axis.js').Scale} x
 */

const RING = 'M-.8 0a.8 .8 0 1 0 1.6 0a.8 .8 0 1 0-1.6 0';

/**
 * Each mark's name in the legend, and its outline of radius 1: a mark is known by its shape.
 * @type {Record<string, [string, string]>}
 */
export const MARKS = {
  renewal: ['renewal', 'M0-1V1'],
  unrenewed: ['failed renewal', 'M-.6-.6L.6 .6M-.6 .6L.6-.6'],
  fault: ['fault', 'M.5-1.4L-.9 .25H-.1L-.5 1.4 .9-.3H.1Z'],
  check: ['checks that the lock is its own', 'M-.8-.8H.8V.8H-.8ZM-.45 0L-.1 .4 .45-.4'],
  refused: ['a buyer is refused', `${RING}M-.45 0H.45`],
  order: ['order', 'M-.7 0a.7 .7 0 1 0 1.4 0a.7 .7 0 1 0-1.4 0'],
  unordered: ['order rejected or cancelled', `${RING}M-.55 .55L.55-.55`],
  undo: ['stock put back', 'M0-1.1L.95 0H.4V1H-.4V0H-.95Z'],
  duplicate: ['duplicate', 'M0-1.15L1.15 0 0 1.15-1.15 0Z'],
  oversold: ['oversold', 'M0-1.15L1.15 .9H-1.15Z'],
};

/** @type {Record<string, string | undefined>} */
const STEP_MARKS = { check: 'check', cancel: 'undo', rollback: 'undo', return: 'undo' };

/** A step's own mark, if it has one. A refusal has one only if it is trouble. @param {Step} step */
export function stepMark({ kind, tone }) {
  return kind === 'refused' && tone ? kind : STEP_MARKS[kind];
}

/** The mark for how a hold's update ended, if it has one. @param {Hold} hold */
export function outcomeMark({ oversold, duplicate_of: first, ending }) {
  if (oversold) return 'oversold';
  if (first) return 'duplicate';
  if (ending === 'ordered') return 'order';
  return ['rejected', 'withheld', 'cancelled', 'rolled-back'].includes(ending) ? 'unordered' : null;
}

/** @param {string} name @param {number} x @param {number} y @param {number} radius */
export function mark(name, x, y, radius) {
  return svg(`path.mark.${name}`, {
    d: MARKS[name][1],
    transform: `translate(${x} ${y}) scale(${radius})`,
  });
}

/**
 * Marks and words lie over the veil, so that one at this very moment shows whole.
 * @param {Frame} frame
 * @param {number} at
 * @param {Element | null} element
 */
export function dimUntil({ now, shownUntil }, at, element) {
  if (at > now) element?.classList.add('later');
  return at > shownUntil ? null : element;
}

/**
 * A mark at a moment, if that is in view.
 * @param {Frame} frame
 * @param {string | null | undefined} name
 * @param {number | null} at
 * @param {number} y
 * @param {number} radius
 */
export function markAt(frame, name, at, y, radius) {
  const isShown = name && at !== null && at >= frame.from && at <= frame.to;
  return isShown ? dimUntil(frame, at, mark(name, frame.x(at), y, radius)) : null;
}

/**
 * A bar over a stretch of time, cut to the frame; never too thin to see.
 * @param {Frame} frame
 * @param {string} name
 * @param {number} from
 * @param {number} to
 * @param {number} middle
 * @param {number} height
 */
export function bar(frame, name, from, to, middle, height) {
  const [start, end] = [Math.max(from, frame.from), Math.min(to, frame.to, frame.shownUntil)];
  if (end < start) return null;
  const x = frame.x(start);
  const width = Math.max(frame.x(end) - x, 1.5);
  return svg(`rect.${name}`, { x, y: middle - height / 2, width, height });
}

/**
 * The moment that the steps have reached, and a veil over the bars and lines that come after it.
 * @param {Frame} frame
 * @param {number} top
 * @param {number} height
 */
export function veil({ now, from, to, right, x: scale }, top, height) {
  if (now > to) return [];
  const x = scale(Math.max(now, from)) - 1;
  const cover = svg('rect.future', { x, y: top, width: right - x + 2, height });
  return [cover, now >= from && line('now', x + 1, top, x + 1, top + height)];
}

/**
 * Gives the bars inside an element their stripes and dots. A page may show several sales, and drop
 * any of them, so each has patterns of its own.
 * @param {HTMLElement} element
 */
export function addPatterns(element) {
  const suffix = Math.random().toString(36).slice(2);
  const angles = { lapsed: 45, taken: -45, unlocked: 0, left: 0 };
  const patterns = Object.entries(angles).map(([kind, angle]) => {
    const [id, size] = [`${kind}-${suffix}`, { width: 7, height: 7 }];
    element.style.setProperty(`--${kind}`, `url(#${id})`);
    return svg(
      kind === 'left' ? 'pattern.dots' : 'pattern.stripes',
      { id, ...size, patternUnits: 'userSpaceOnUse', patternTransform: `rotate(${angle})` },
      svg('rect', size),
      kind === 'left' ? svg('circle', { cx: 3, cy: 3, r: 1 }) : svg('path', { d: 'M1 0v7' }),
    );
  });
  element.append(svg('svg.patterns', { 'aria-hidden': 'true' }, patterns));
}
