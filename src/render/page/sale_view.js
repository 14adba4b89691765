/*
 * One sale's steps and timeline, as a component. A page may hold several:
 *
 *     const view = new SaleView(report);
 *     parent.append(view.element);
 *     view.show(anotherReport);
 *     view.dispose();
 */
import { fill, html, rem, set } from './dom.js';
import { legend } from './lane_notes.js';
import { addPatterns } from './marks.js';
import { FEW_HOLDS, LANE_REMS, countBusy, worstFinding } from './rows.js';
import { holdsByKey, indexSale } from './sale_model.js';
import { Stepper } from './stepper.js';
import { Timeline } from './timeline.js';
import { counted, figure } from './words.js';

/**
 * @typedef {object} SaleViewOptions
 * @property {(hold: Hold, at: number) => void} [onPick] hears of a click on a lane
 * @property {number} [laneRems] the lanes' height; by default, what the window leaves for them
 */

/** With more locks than this, the list has only those with findings, and the busiest. */
const MOST_KEYS = 200;

/** The one lock that all these holds are of, or else null. @param {SaleReport} report @param {number[]} numbers */
function keyOfHolds({ holds }, numbers) {
  const keys = new Set(holds.filter(({ n }) => numbers.includes(n)).map(({ key }) => key));
  return (keys.size === 1 && [...keys][0]) || null;
}

/** The lock that is in trouble. @param {SaleReport} report */
function openingKey(report) {
  const drifted = report.findings.find(({ kind }) => kind === 'drift')?.key;
  if (drifted && holdsByKey(report).has(drifted)) return drifted;
  return keyOfHolds(report, worstFinding(report.findings)?.holds ?? []);
}

/** @param {SaleReport} report @param {(key: string | null) => void} choose */
function keyList(report, choose) {
  const groups = holdsByKey(report);
  if (groups.size < 2) return null;
  const named = new Set(report.findings.flatMap(({ holds }) => holds));
  const locks = [...groups]
    .map(([key, holds]) => ({ key, holds, isTroubled: holds.some(({ n }) => named.has(n)) }))
    .sort((a, b) => Number(b.isTroubled) - Number(a.isTroubled) || b.holds.length - a.holds.length)
    .filter(({ isTroubled }, i) => isTroubled || i < MOST_KEYS);
  const list = /** @type {HTMLSelectElement} */ (
    html(
      'select.keys',
      new Option(`All ${counted(groups.size, 'lock')}`, ''),
      locks.map(
        ({ key, holds, isTroubled }) =>
          new Option(`${isTroubled ? '▲ ' : ''}${key}: ${counted(holds.length, 'hold')}`, key),
      ),
    )
  );
  list.addEventListener('change', () => choose(list.value || null));
  return set(list, { 'aria-label': 'The lock to show' });
}

/** @param {SaleReport} report */
function omissionNotice({ holds, holds_omitted: omitted }) {
  return html(
    'p.notice',
    `The report leaves out ${figure(omitted)} of ${counted(holds.length + omitted, 'hold')}. `,
    'In the shaded part, it has only the holds that a finding names. The totals count all holds.',
  );
}

export class SaleView {
  /** While the class votes, nothing after the current step is drawn. */
  isFutureHidden = false;
  listeners = new AbortController();
  /** The window's size, and the lanes' room in it. */
  measured = { window: '', room: 0 };

  /** @type {Timeline} */
  timeline;
  /** @type {Stepper} */
  stepper;

  keys = html('div.key-list');
  body = html('div.stage-body');
  legend = html('div');
  element = html('section.card.stage', this.keys, this.body);

  /** @param {SaleReport} report @param {SaleViewOptions} options */
  constructor(report, options = {}) {
    this.options = options;
    this.report = report;
    [this.timeline, this.stepper] = this.makeParts(openingKey(report));
    this.listKeys();
    this.mount();
    addPatterns(this.element);
    this.element.addEventListener('keydown', (event) => this.pressKey(event));
    addEventListener('resize', () => this.timeline.redraw(), { signal: this.listeners.signal });
  }

  /** Shows another sale. @param {SaleReport} report */
  show(report) {
    this.report = report;
    this.listKeys();
    this.showKey(openingKey(report));
  }

  dispose() {
    this.listeners.abort();
    this.element.remove();
  }

  /** @param {string | null} key null for all the locks */
  showKey(key) {
    [this.timeline, this.stepper] = this.makeParts(key);
    this.mount();
  }

  listKeys() {
    fill(this.keys, [keyList(this.report, (key) => this.showKey(key))]);
  }

  /** @param {string | null} key @returns {[Timeline, Stepper]} */
  makeParts(key) {
    const sale = indexSale(this.report, key);
    return [
      new Timeline(sale, () => this.room(), this.options.onPick),
      new Stepper(sale, (step) => this.drawStep(step)),
    ];
  }

  mount() {
    const { report, stepper, timeline } = this;
    const list = this.keys.querySelector('select');
    if (list) list.value = timeline.sale.key ?? '';
    fill(this.body, [
      html('div.toolbar', stepper.controls, timeline.controls),
      stepper.element,
      timeline.element,
      this.legend,
      report.holds_omitted > 0 && omissionNotice(report),
    ]);
    this.measured.window = '';
    this.hideFuture(this.isFutureHidden);
  }

  /** The opening step shows the whole sale, unless that is hidden. @param {Step} step */
  drawStep({ at_ms: at, hold, other }) {
    const { timeline, isFutureHidden } = this;
    const isOpening = this.stepper.position === 0;
    timeline.now = isOpening ? (isFutureHidden ? -1 : Infinity) : at;
    timeline.shownUntil = isFutureHidden ? timeline.now : Infinity;
    if (isFutureHidden) fill(this.legend, [legend(timeline.sale, timeline.now)]);
    if (isOpening && !timeline.chosen.length) timeline.redraw();
    else timeline.choose(this.lanesOf([hold, other]), isOpening ? undefined : at);
  }

  /** @param {(number | null | undefined)[]} numbers */
  lanesOf(numbers) {
    return [...new Set(numbers)].flatMap((n) => this.timeline.sale.byNumber.get(n ?? 0) ?? []);
  }

  /** Goes to a finding's own step, with all its holds in view. @param {Finding} finding */
  showFinding({ step: index, holds }) {
    const step = this.report.steps[index];
    const { key, steps } = this.timeline.sale;
    const isInView = steps.includes(step) && this.lanesOf(holds).length === new Set(holds).size;
    if (key !== null && !isInView) {
      const own = keyOfHolds(this.report, holds);
      this.showKey((step.key ?? own) === own ? own : null);
    }
    this.stepper.go(this.timeline.sale.steps.indexOf(step));
    this.timeline.zoomTo(this.lanesOf(holds), step.at_ms);
    this.reveal();
  }

  /** @param {boolean} isHidden */
  hideFuture(isHidden) {
    this.isFutureHidden = isHidden;
    fill(this.legend, [legend(this.timeline.sale, Infinity)]);
    this.stepper.go(isHidden ? 0 : this.stepper.position);
  }

  /** Scrolls to the view. In a window too small for all of it, the last of these parts wins. */
  reveal() {
    queueMicrotask(() => {
      for (const part of [this.element, this.stepper.element, this.timeline.scroller])
        part.scrollIntoView({ block: 'nearest' });
    });
  }

  /**
   * What the window leaves for the lanes, with the verdict still in sight if it can be. It is
   * measured once for each size of the window, so that nothing jumps from step to step.
   */
  room() {
    const { element, timeline, measured } = this;
    if (this.options.laneRems) return this.options.laneRems * rem();
    const { clientWidth, clientHeight } = document.documentElement;
    if (measured.window !== `${clientWidth}x${clientHeight}`) {
      const lane = LANE_REMS.named * rem();
      const rest = element.offsetHeight - timeline.scroller.offsetHeight + lane;
      const all = Math.max(clientHeight - rest, lane * 18);
      const busy = countBusy(timeline.sale.lanes);
      const needed = lane * (busy > FEW_HOLDS ? 26 : Math.max(busy + 1.5, 18));
      const above = element.getBoundingClientRect().top + scrollY;
      measured.window = `${clientWidth}x${clientHeight}`;
      measured.room = Math.min(all, Math.max(all - above, needed));
    }
    return measured.room;
  }

  /** @param {KeyboardEvent} event */
  pressKey(event) {
    const { stepper, timeline } = this;
    const { position, last } = stepper;
    const isOnLanes = event.target === timeline.scroller;
    /** A key that can do nothing here is left to scroll the page. @type {Record<string, false | (() => void)>} */
    const actions = {
      ArrowRight: () => stepper.go(position + 1),
      ArrowLeft: () => stepper.go(position - 1),
      PageDown: position < last && (() => stepper.go(position + 1)),
      PageUp: position > 0 && (() => stepper.go(position - 1)),
      Escape: position > 0 && (() => stepper.go(0)),
      ArrowDown: isOnLanes && (() => timeline.inspectNext(1)),
      ArrowUp: isOnLanes && (() => timeline.inspectNext(-1)),
      'Shift ArrowRight': () => timeline.pan(0.25),
      'Shift ArrowLeft': () => timeline.pan(-0.25),
      '+': () => timeline.zoom(2),
      '=': () => timeline.zoom(2),
      '-': () => timeline.zoom(0.5),
      0: () => timeline.show(0, timeline.length),
    };
    const action = (event.shiftKey && actions[`Shift ${event.key}`]) || actions[event.key];
    const isModified = event.ctrlKey || event.metaKey || event.altKey;
    if (event.key === 'Escape') timeline.tip.showAt(null);
    if (!action || isModified || event.target instanceof HTMLSelectElement) return;
    event.preventDefault();
    this.reveal();
    action();
  }
}
