/* The sale's faults: a line of text for each, and the kind that a click on a hold adds. */
import { button, fill, html, set } from '../../render/page/dom.js';
import { capital } from '../../render/page/words.js';
import { input, labelled, problemLine, select } from './controls.js';
import { SETUP } from './server.js';

const USUAL_FIELDS = ['at=after-read', 'nodes=1'];

/** @param {Record<string, string | number>} fault */
export function faultText({ kind, ...fields }) {
  const words = Object.entries(fields).map((field) => field.join('='));
  return [kind, ...words.filter((word) => !USUAL_FIELDS.includes(word))].join();
}

export class FaultList {
  /** @type {string[]} */
  texts = [];
  /** A new fault lasts this long, which is long enough to matter. */
  lengthMs = 2000;
  lines = html('div.fault-lines');
  effect = html('p.faint');
  problem = problemLine();
  hold = input({ type: 'number', name: 'hold', min: 1, value: 1, 'aria-label': 'On hold' });

  /** @param {(faults: string[]) => void} changed */
  constructor(changed) {
    this.changed = () => changed([...this.texts]);
    this.kind = select('kind', Object.keys(SETUP.faults), 'pause', () => this.explain());
    this.adder = button('add-fault', 'Add', () => this.add(this.hold.value, false));
    this.element = html(
      'div.faults',
      labelled('fault', this.kind),
      html('div.row', labelled('on hold', this.hold), this.adder),
      this.effect,
      this.lines,
      this.problem,
    );
    this.explain();
  }

  explain() {
    const { effect } = SETUP.faults[this.kind.value];
    fill(this.effect, [`${capital(effect)}. Or click a hold in the timeline to add it.`]);
  }

  /** @param {string | number} hold @param {boolean} isAfterWrite */
  add(hold, isAfterWrite) {
    const kind = this.kind.value;
    const { needs, takes_place: takesPlace } = SETUP.faults[kind];
    const values = needs.map((name) => [name, name === 'times' ? 5 : `${this.lengthMs}ms`]);
    const place = isAfterWrite && takesPlace && { at: 'before-release' };
    this.show([...this.texts, faultText({ kind, hold, ...place, ...Object.fromEntries(values) })]);
    this.changed();
  }

  /** @param {string[]} texts */
  show(texts) {
    if (texts.join('\n') === this.texts.join('\n')) return;
    this.texts = [...texts];
    fill(
      this.lines,
      texts.map((text, i) => this.line(text, i)),
    );
  }

  /** @param {string} text @param {number} index */
  line(text, index) {
    const field = set(input({ name: 'fault', value: text }), {
      'aria-label': `Fault ${index + 1}`,
    });
    field.addEventListener('input', () => {
      this.texts[index] = field.value;
      this.changed();
    });
    const remove = () => {
      this.show(this.texts.filter((_, i) => i !== index));
      this.adder.focus();
      this.changed();
    };
    return html('div.row', field, button('remove', '×', remove, `Remove fault ${index + 1}`));
  }
}
