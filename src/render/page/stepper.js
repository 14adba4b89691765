/* Shows one of a sale's steps at a time: its sentence, and how things stand after it. */
import { clamp } from './axis.js';
import { clockOf } from './clock.js';
import { button, fill, html, set } from './dom.js';
import { WORDS, counted, figure, listed } from './words.js';

/** @param {import('./sale_model.js').Sale} sale @param {State} state @param {Role} role */
function roleWords({ report, byNumber }, state, role) {
  const name = (/** @type {number} */ n) => {
    const read = byNumber.get(n)?.hold.stock_read ?? null;
    if (role === 'working') return read === null ? `hold ${n}` : `hold ${n} (read ${figure(read)})`;
    return state.frozen?.includes(n) ? `hold ${n} (frozen)` : `hold ${n}`;
  };
  const holds = listed((state[role] ?? []).map(name), state[`${role}_more`]);
  if (role !== 'holders') return holds || 'nobody';
  if (report.lock_scope === 'none') return 'there is no lock';
  return `${state.in_doubt ? 'perhaps ' : ''}${holds || 'nobody'}`;
}

/** @param {import('./sale_model.js').Sale} sale @param {State} state */
function stateFacts(sale, state) {
  const stock = state.stock === null ? 'not known' : figure(state.stock);
  /** @type {[Role | 'stock', string][]} */
  const facts = [
    ['holders', roleWords(sale, state, 'holders')],
    ['believers', roleWords(sale, state, 'believers')],
    ['working', roleWords(sale, state, 'working')],
    ['stock', `${stock}, with ${counted(state.orders, 'order')}`],
  ];
  const hasStock = sale.report.scenario || sale.stockChanges.length > 0;
  return facts
    .slice(0, hasStock ? 4 : 2)
    .map(([part, words]) =>
      html(
        state.troubles?.includes(part) ? 'div.trouble' : 'div',
        html('dt', WORDS.state[part].title),
        html('dd', words),
      ),
    );
}

export class Stepper {
  /** An index into the sale's steps. The first is the opening. */
  position = 0;
  place = html('span.place');
  sentence = set(html('p.sentence'), { 'aria-live': 'polite' });
  facts = html('dl.facts');
  slider = /** @type {HTMLInputElement} */ (html('input'));
  element = html('div.step', this.sentence, this.facts);

  /**
   * @param {import('./sale_model.js').Sale} sale
   * @param {(step: Step) => void} onStep
   */
  constructor(sale, onStep) {
    this.sale = sale;
    this.onStep = onStep;
    this.last = sale.steps.length - 1;
    set(this.slider, { type: 'range', min: 0, max: this.last, 'aria-label': 'Step' });
    this.slider.addEventListener('input', () => this.go(this.slider.valueAsNumber));
    this.controls = html(
      'div.stepping',
      button('back', '←', () => this.go(this.position - 1), 'Previous step'),
      button('forward', 'Step →', () => this.go(this.position + 1)),
      this.slider,
      this.place,
    );
  }

  /** @param {number} position */
  go(position) {
    this.position = clamp(position, 0, this.last);
    const step = this.sale.steps[this.position];
    const where = [
      `Step ${figure(this.position)} of ${figure(this.last)}`,
      `at ${clockOf(this.sale.report).moment(step.at_ms)}`,
      step.line && `line ${step.line}`,
      this.sale.key === null && step.key,
    ];
    this.place.textContent = where.filter(Boolean).join(', ');
    this.slider.value = String(this.position);
    set(fill(this.sentence, [step.text]), { class: `sentence ${step.tone ?? 'neutral'}` });
    fill(this.facts, stateFacts(this.sale, step.state));
    this.onStep(step);
  }
}
