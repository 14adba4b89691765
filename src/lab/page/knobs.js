/* A field for each of some scenario keys. */
import { html, set } from '../../render/page/dom.js';
import { capital } from '../../render/page/words.js';
import { input, labelled, problemLine, select, showProblem } from './controls.js';
import { SETUP } from './server.js';

/** @param {number} from @param {number} to @param {number} step */
function range(from, to, step) {
  return Array.from({ length: (to - from) / step }, (_, i) => from + i * step);
}

const TIMES = [...range(10, 100, 10), ...range(100, 2000, 50), ...range(2000, 10_500, 500)];
const COUNTS = [...range(1, 30, 1), ...range(30, 210, 10)];

/** Where each slider stops. @type {Record<string, number[]>} */
const STOPS = { ttl: TIMES, work: TIMES, stock: COUNTS, buyers: COUNTS };

/** The time that a slider moves: the upper end of a range, or else the first. @param {string} text */
export function slidingTime(text) {
  const times = [...text.matchAll(/(\d+(?:\.\d+)?)(ms|s)\b/g)];
  const match = times.at(text.includes('..') ? -1 : 0);
  if (!match) return null;
  const [before, after] = [text.slice(0, match.index), text.slice(match.index + match[0].length)];
  return { before, ms: Number(match[1]) * (match[2] === 's' ? 1000 : 1), after };
}

class Knob {
  problem = problemLine();

  /** @param {string} key @param {(text: string) => void} turn */
  constructor(key, turn) {
    const { help, choices } = SETUP.knobs[key];
    const title = key.replaceAll('_', ' ');
    this.stops = STOPS[key];
    this.control = choices ? select(key, choices, '', turn) : input({ name: key });
    this.slider =
      this.stops && input({ type: 'range', max: this.stops.length - 1, 'aria-label': title });
    if (!choices) this.control.addEventListener('input', () => turn(this.control.value));
    this.slider?.addEventListener('input', () => turn(this.slide()));
    if (this.slider) set(this.slider, { 'data-key': key });
    set(this.problem, { id: `problem-${key}` });
    set(this.control, { title: capital(help), 'aria-describedby': this.problem.id });
    this.element = html('div.knob', labelled(title, this.control), this.slider, this.problem);
  }

  slide() {
    const stop = this.stops[this.slider.valueAsNumber];
    const { before = '', after = '' } = slidingTime(this.control.value) ?? {};
    this.control.value = this.stops === TIMES ? `${before}${stop}ms${after}` : String(stop);
    set(this.slider, { 'aria-valuetext': this.control.value });
    return this.control.value;
  }

  /** @param {string} text */
  show(text) {
    const { control, slider, stops } = this;
    if (control !== document.activeElement || control instanceof HTMLSelectElement)
      control.value = text;
    if (!slider) return;
    const value = stops === TIMES ? (slidingTime(text)?.ms ?? 0) : Number(text);
    slider.valueAsNumber = Math.min(stops.filter((stop) => stop < value).length, stops.length - 1);
    set(slider, { 'aria-valuetext': text });
  }

  /** @param {Refusal | null} refusal */
  showProblem(refusal) {
    showProblem(this.problem, refusal);
    set(this.control, { 'aria-invalid': String(Boolean(refusal)) });
    if (refusal) this.element.closest('details')?.setAttribute('open', '');
  }
}

export class Knobs {
  /** For a refusal that is about none of the fields. */
  problem = problemLine();

  /**
   * @param {string[]} first @param {string[]} more those that are folded away
   * @param {() => Record<string, string>} given the keys that the user has set
   * @param {() => void} changed
   */
  constructor(first, more, given, changed) {
    this.given = given;
    const knob = (/** @type {string} */ key) =>
      new Knob(key, (text) => {
        if (text.trim() || key === 'schedule') given()[key] = text;
        else delete given()[key];
        changed();
      });
    this.knobs = new Map([...first, ...more].map((key) => [key, knob(key)]));
    const fields = (/** @type {string[]} */ keys) =>
      html('div.knobs', ...keys.map((key) => this.knobs.get(key)?.element));
    this.element = fields(first);
    this.more = more.length > 0 && html('details', html('summary', 'More keys'), fields(more));
  }

  /** Fields that the user has not set show the scenario's values. @param {Record<string, unknown>} scenario */
  show(scenario) {
    for (const [key, knob] of this.knobs)
      knob.show(this.given()[key] ?? [scenario[key] ?? ''].flat().join(','));
  }

  /** @param {Refusal | null} refusal */
  showProblem(refusal) {
    for (const [key, knob] of this.knobs) {
      if (key in this.given()) knob.show(this.given()[key]);
      knob.showProblem(refusal?.field === key ? refusal : null);
    }
    const isElsewhere = refusal && !this.knobs.has(refusal.field ?? '');
    showProblem(this.problem, isElsewhere ? { error: refusal.error } : null);
  }
}
