/* The lanes and the stock on one axis of time. It draws only what is in view. */
import { drawArrows } from './arrows.js';
import { clamp, firstPast, label, line, linear } from './axis.js';
import { clockOf } from './clock.js';
import { button, drawToFit, fill, html, rem, set, showDetailsOver, svg } from './dom.js';
import { watchGestures } from './gestures.js';
import { laneDetails } from './lane_notes.js';
import { drawKeyNames, drawLane, widestOutcome } from './lanes.js';
import { bar } from './marks.js';
import { LANE_REMS, layOutRows, openingView, timeAround } from './rows.js';
import { drawStock, stockAt } from './stock.js';
import { counted, figure } from './words.js';

/**
 * @typedef {import('./sale_model.js').Lane} Lane
 * @typedef {import('./marks.js').Frame} Frame
 * @typedef {import('./dom.js').Point} Point
 */

const NARROWEST_VIEW = 0.05;

export class Timeline {
  /** The moment that the steps have reached. */
  now = Infinity;
  /** Nothing after this moment is drawn or told. */
  shownUntil = Infinity;
  /** @type {Lane[]} marked, and kept among the rows */
  chosen = [];
  /** @type {import('./rows.js').Row[]} */
  rows = [];
  /** @type {Lane[]} to scroll to at the next drawing */
  targets = [];
  /** The keyboard has asked for the details of the chosen lane. */
  isInspecting = false;
  isStale = false;

  axis = svg('svg.axis');
  lanes = svg('svg.lanes', { 'aria-hidden': 'true' });
  spacer = html('div', this.lanes);
  scroller = set(html('div.scroller', this.spacer), {
    tabindex: 0,
    role: 'group',
    'aria-label': 'The holds. The up and down arrows give the times of each.',
  });
  stock = svg('svg.stock');
  element = html('div.timeline', this.axis, this.scroller);
  extent = html('span.extent');

  /**
   * @param {import('./sale_model.js').Sale} sale
   * @param {() => number} room the most that the lanes may take of the window's height
   * @param {(hold: Hold, at: number) => void} [onPick] hears of a click on a lane
   */
  constructor(sale, room, onPick) {
    this.sale = sale;
    this.room = room;
    this.clock = clockOf(sale.report);
    this.outcomeRems = widestOutcome(sale.lanes);
    this.digits = figure(Math.max(sale.report.holds.at(-1)?.n ?? 0, sale.firstStock ?? 0)).length;
    this.length = Math.max(sale.end, NARROWEST_VIEW);
    this.from = 0;
    this.to = this.length;
    if (sale.firstStock !== null) this.element.append(this.stock);
    this.controls = html(
      'div.zooming',
      this.extent,
      button('zoom-out', '−', () => this.zoom(0.5), 'Zoom out'),
      button('zoom-in', '+', () => this.zoom(2), 'Zoom in'),
      button('fit', 'Whole sale', () => this.show(0, this.length)),
    );
    this.tip = showDetailsOver(this.element, (point) => this.detailsAt(point));
    watchGestures(
      this.element,
      (pixels) => this.pan(pixels / (this.frame().right - this.frame().left)),
      (factor, clientX) => this.zoom(factor, this.timeAt(clientX)),
      (point) => {
        const lane = this.laneAt(point);
        if (lane) onPick?.(lane.hold, this.timeAt(point.clientX));
      },
    );
    this.scroller.addEventListener('scroll', () => this.redraw());
    this.scroller.addEventListener('blur', () => this.tip.showAt(null));
    drawToFit(this.element, () => this.redraw());
    const { view, lane } = openingView(sale);
    this.targets = lane ? [lane] : [];
    this.show(...view);
  }

  /** @returns {Frame} */
  frame() {
    const { from, to, now, shownUntil, chosen } = this;
    const [unit, width] = [rem(), this.scroller.clientWidth];
    const isWide = width > unit * 44;
    const left = unit * (this.digits * 0.55 + (isWide ? 3.6 : 1.1));
    const right = width - unit * (isWide ? 1.4 + this.outcomeRems : 0.7);
    const x = linear(from, to, left, right);
    return { from, to, left, right, unit, isWide, now, shownUntil, chosen, x };
  }

  /** @param {number} clientX */
  timeAt(clientX) {
    const { from, to, left, right } = this.frame();
    const x = clientX - this.element.getBoundingClientRect().left;
    return clamp(linear(left, right, from, to)(x), from, to);
  }

  /** @param {Point} point */
  laneAt({ clientY }) {
    const box = this.scroller.getBoundingClientRect();
    if (clientY < box.top || clientY > box.bottom) return undefined;
    return this.rows[this.rowIndexAt(clientY - box.top + this.scroller.scrollTop)]?.lane;
  }

  /** @param {number} y from the top of the first row */
  rowIndexAt(y) {
    return firstPast(this.rows, ({ top, height }) => top + height > y);
  }

  /** @param {Point} point */
  detailsAt(point) {
    const { sale, shownUntil } = this;
    const [lane, at] = [this.laneAt(point), this.timeAt(point.clientX)];
    if (lane) return lane.end <= shownUntil ? laneDetails(sale, lane) : null;
    const isOnStock = point.clientY > this.scroller.getBoundingClientRect().bottom;
    return isOnStock && sale.firstStock !== null && at <= Math.min(sale.knownUntil, shownUntil)
      ? [`Stock ${figure(stockAt(sale, at))} at ${this.clock.moment(at)}`]
      : null;
  }

  /** @param {number} from @param {number} to */
  show(from, to) {
    const width = clamp(to - from, NARROWEST_VIEW, this.length);
    this.from = clamp((from + to - width) / 2, 0, this.length - width);
    this.to = this.from + width;
    this.redraw();
  }

  /** @param {number} share of the view */
  pan(share) {
    const by = share * (this.to - this.from);
    this.show(this.from + by, this.to + by);
  }

  /** @param {number} factor @param {number} [fixed] the moment that stays where it is */
  zoom(factor, fixed) {
    const { from, to, now } = this;
    fixed ??= now >= from && now <= to ? now : (from + to) / 2;
    const allowed = Math.min(factor, (to - from) / NARROWEST_VIEW);
    this.show(fixed - (fixed - from) / allowed, fixed + (to - fixed) / allowed);
  }

  /**
   * Marks these lanes, and pans to a moment if it is out of view.
   * @param {Lane[]} lanes
   * @param {number} [at]
   */
  choose(lanes, at = this.from) {
    this.chosen = this.targets = lanes;
    this.tip.showAt(null);
    const width = this.to - this.from;
    if (at < this.from || at > this.to) this.show(at - width * 0.25, at + width * 0.75);
    this.redraw();
  }

  /** Marks these lanes, and zooms to the whole of them. @param {Lane[]} lanes @param {number} at */
  zoomTo(lanes, at) {
    this.choose(lanes);
    if (lanes.length) this.show(...timeAround(lanes, at));
    else this.show(0, this.length);
  }

  /** Gives the details of the lane below or above the chosen one. @param {1 | -1} direction */
  inspectNext(direction) {
    const { lanes } = this.sale;
    const first = this.rows[this.rowIndexAt(this.scroller.scrollTop)]?.lane ?? lanes[0];
    const [chosen] = this.chosen;
    const lane = chosen ? (lanes[lanes.indexOf(chosen) + direction] ?? chosen) : first;
    if (!lane) return;
    this.choose([lane], clamp(this.from, lane.start, lane.end));
    this.isInspecting = true;
  }

  /** Once, however many changes one event makes. */
  redraw() {
    if (!this.isStale) queueMicrotask(() => this.draw());
    this.isStale = true;
  }

  /**
   * Picks the rows and scrolls to the targets, or else keeps the top lane where it was.
   * @param {number} unit
   */
  layOut(unit) {
    const { scroller, from, to } = this;
    const { lanes } = this.sale;
    const height = Math.floor(
      Math.min(this.room(), Math.max(lanes.length, 1) * LANE_REMS.tall * unit),
    );
    const above = this.rows[this.rowIndexAt(scroller.scrollTop)];
    const offset = scroller.scrollTop - (above?.top ?? 0);
    const wasScrolled = scroller.scrollTop > 0;

    this.rows = layOutRows(lanes, this.chosen, { from, to, height, unit });
    const last = this.rows.at(-1);
    scroller.style.height = `${height}px`;
    this.spacer.style.height = `${Math.floor(Math.max(height, last ? last.top + last.height : 0))}px`;

    const kept = wasScrolled && this.rows.find(({ lane }) => lane === above?.lane);
    let scrollTop = kept ? kept.top + offset : 0;
    const targets = this.rows.filter(({ lane }) => this.targets.includes(lane));
    if (targets.length) {
      const [{ top }, lowest] = [targets[0], targets[targets.length - 1]];
      const bottom = lowest.top + lowest.height;
      if (top < scrollTop || bottom > scrollTop + height + 1)
        scrollTop = top - Math.max(height - (bottom - top), 0) / 3;
    }
    if (Math.abs(scrollTop - scroller.scrollTop) >= 1) scroller.scrollTop = scrollTop;
    this.targets = [];
    return height;
  }

  /**
   * What runs from top to bottom, behind the marks.
   * @param {Frame} frame
   * @param {{at: number}[]} ticks
   * @param {number} height
   */
  backdrop(frame, ticks, height) {
    const { overlaps, knownUntil } = this.sale;
    const pixel = (frame.to - frame.from) / (frame.right - frame.left);
    /** @type {typeof overlaps} */
    const bands = [];
    for (const { from, to } of overlaps) {
      if (to < frame.from || from > frame.to) continue;
      const last = bands.at(-1);
      if (last && from - last.to < pixel * 2) last.to = Math.max(last.to, to);
      else bands.push({ from, to });
    }
    return [
      ...bands.map(({ from, to }) => bar(frame, 'overlap', from, to, height / 2, height)),
      bar(frame, 'left-out', knownUntil, Infinity, height / 2, height),
      ...ticks.map(({ at }) => line('grid', frame.x(at), 0, frame.x(at), height)),
    ];
  }

  /** @param {Frame} frame @param {number} height */
  laneRows(frame, height) {
    const { scrollTop } = this.scroller;
    const rows = this.rows
      .slice(this.rowIndexAt(scrollTop), this.rowIndexAt(scrollTop + height) + 1)
      .map((row) => ({ ...row, top: row.top - scrollTop }));
    return [
      ...rows.map((row) => drawLane(this.sale, frame, row)),
      ...drawArrows(this.sale, frame, rows),
      ...(this.sale.key === null ? drawKeyNames(frame, rows) : []),
    ];
  }

  draw() {
    this.isStale = false;
    if (!this.element.clientWidth) return;
    const unit = rem();
    const height = this.layOut(unit);
    const frame = this.frame();
    const ticks = this.clock.ticks(frame.from, frame.to, (frame.right - frame.left) / unit);
    const [width, stockHeight] = [this.scroller.clientWidth, this.stock.clientHeight];
    const tickLabels = ticks.map(({ at, text }) => {
      const half = text.length * unit * 0.23;
      return (
        frame.x(at) > half &&
        frame.x(at) < width - half &&
        label('tick', frame.x(at), unit * 0.7, text)
      );
    });
    fill(this.axis, tickLabels);
    set(this.lanes, { height });
    fill(this.lanes, [...this.backdrop(frame, ticks, height), ...this.laneRows(frame, height)]);
    if (this.stock.isConnected)
      fill(this.stock, [
        ...this.backdrop(frame, ticks, stockHeight),
        ...drawStock(this.sale, frame, stockHeight),
      ]);

    const { length } = this.sale.lanes;
    const some = this.rows.length < length ? `${figure(this.rows.length)} of ` : '';
    this.extent.textContent = some + counted(length, 'hold');
    this.showDetails(frame);
  }

  /** Another lane may now lie under the pointer. @param {Frame} frame */
  showDetails({ x, from, to }) {
    const row = this.isInspecting && this.rows.find(({ lane }) => lane === this.chosen[0]);
    this.isInspecting = false;
    if (!row) return this.tip.refresh();
    const box = this.scroller.getBoundingClientRect();
    this.tip.showAt({
      clientX: box.left + x(clamp(row.lane.end, from, to)),
      clientY: box.top + row.top + row.height / 2 - this.scroller.scrollTop,
    });
  }
}
