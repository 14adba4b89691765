/* "Turn the knobs": a lesson, its keys and its faults, with the sale beside them. */
import { button, fill, html, list } from '../../render/page/dom.js';
import { card } from '../../render/page/parts.js';
import { capital } from '../../render/page/words.js';
import { saveAddress } from './address.js';
import { checkbox, download, lessonField, showProblem, takeAway } from './controls.js';
import { FaultList, faultText } from './faults.js';
import { Knobs, slidingTime } from './knobs.js';
import { SalePanel } from './sale_panel.js';
import { SETUP, ask } from './server.js';

const FIRST_KEYS = ['lock', 'update', 'ttl', 'work', 'stock', 'buyers'];

/** @param {Question} sale */
function nameOf({ lesson, keys, faults }) {
  const changes = Object.entries(keys).map((change) => change.join(' '));
  if (faults) changes.push(faults.join('; ') || 'no faults');
  return [lesson ?? 'The first sale', ...changes].join(', ');
}

/** @implements {Mode} */
export class Turning {
  /** @type {SalePanel | null} */
  pinned = null;
  pinnedPart = html('div.sections.pinned');
  below = html('div.sections');
  heading = html('h2');

  /** @param {LabState} state */
  constructor(state) {
    this.state = state;
    const changed = () => this.ask();
    const more = Object.keys(SETUP.knobs).filter((key) => !FIRST_KEYS.includes(key));
    this.knobs = new Knobs(FIRST_KEYS, more, () => state.sale.keys, changed);
    this.faults = new FaultList((faults) => {
      state.sale.faults = faults;
      changed();
    });
    this.panel = new SalePanel(
      (answer) => this.answered(answer),
      () => this.hide(false),
      (hold, at) => this.faults.add(hold.n, at > (hold.finished_ms ?? Infinity)),
    );
    const vote = checkbox('vote', 'Let the class vote first', state.isVoting, (isVoting) => {
      state.isVoting = isVoting;
      saveAddress(state);
      this.hide(isVoting);
    });
    const { knobs, faults, panel } = this;
    const pin = button('pin', 'Pin this sale', () => this.pin(structuredClone(state.sale)));
    const present = html('div.sections', html('div.row.caption', this.heading, pin), panel.element);
    this.element = html(
      'div.bench',
      html(
        'aside.card',
        [lessonField(state, changed), knobs.element, knobs.problem, faults.element],
        [knobs.more, vote],
      ),
      html('div.sections', html('div.sales', present, this.pinnedPart), this.below),
    );
    this.pin(state.pinned);
    this.ask();
  }

  ask() {
    saveAddress(this.state);
    this.hide(this.state.isVoting);
    this.panel.ask(this.state.sale);
  }

  /** @param {SaleReport | Refusal} answer */
  answered(answer) {
    const { sale } = this.state;
    const refusal = 'error' in answer ? answer : null;
    this.below.classList.toggle('stale', Boolean(refusal));
    const isOfFaults = refusal?.field === 'faults';
    showProblem(this.faults.problem, isOfFaults ? refusal : null);
    this.knobs.showProblem(isOfFaults ? null : refusal);
    const scenario = 'error' in answer ? null : answer.scenario;
    if (sale.faults) this.faults.show(sale.faults);
    if (!scenario) return;
    this.knobs.show(scenario);
    this.faults.show(sale.faults ?? scenario.faults?.map(faultText) ?? []);
    this.faults.lengthMs = 2 * (slidingTime(String(scenario.ttl))?.ms ?? 1000);
    this.describe();
  }

  /** @param {boolean} isHidden */
  hide(isHidden) {
    this.panel.hide(isHidden);
    this.pinned?.hide(isHidden);
    this.describe();
  }

  /** A lesson's title and text give its answer away, and are not true of a changed sale. */
  describe() {
    const { report, isHidden } = this.panel;
    const { sale } = this.state;
    const isChanged = Boolean(sale.faults) || Object.keys(sale.keys).length > 0;
    const { title, about } = report?.scenario ?? {};
    fill(this.heading, [(!isHidden && !isChanged && title) || nameOf(sale)]);
    if (!report) return;
    const savePage = button('save-page', 'Save the page', () => this.savePage());
    fill(this.below, [
      !isHidden &&
        report.notes.length > 0 &&
        card('Notes', list('ul.notes', report.notes.map(capital))),
      !isHidden &&
        about &&
        card(isChanged ? 'The lesson, before your changes' : 'The lesson', html('p', about)),
      takeAway(report, savePage),
    ]);
  }

  async savePage() {
    const page = await ask('page', this.state.sale);
    if ('error' in page) this.answered(page);
    else download('sale.html', page.html);
  }

  /** @param {Question | undefined} sale */
  pin(sale) {
    this.pinned?.dispose();
    this.pinned = null;
    this.state.pinned = sale;
    saveAddress(this.state);
    fill(this.pinnedPart, []);
    if (!sale) return;
    const heading = html('h2', `Pinned: ${nameOf(sale)}`);
    const unpin = button('unpin', 'Unpin', () => this.pin(undefined));
    this.pinned = new SalePanel(
      (answer) => 'error' in answer && heading.append(` (${answer.error})`),
      () => this.hide(false),
    );
    fill(this.pinnedPart, [html('div.row.caption', heading, unpin), this.pinned.element]);
    this.pinned.hide(this.panel.isHidden);
    this.pinned.ask(sale);
  }

  dispose() {
    this.panel.dispose();
    this.pinned?.dispose();
  }
}
