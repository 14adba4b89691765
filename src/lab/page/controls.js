/* The small parts that the lab's modes share. */
import { button, fill, html, set } from '../../render/page/dom.js';
import { command, scenarioFile } from '../../render/page/parts.js';
import { capital } from '../../render/page/words.js';
import { SETUP } from './server.js';

/** @typedef {import('../../render/page/dom.js').Child} Child */

/** @param {import('../../render/page/dom.js').Attributes} attributes */
export function input(attributes) {
  return /** @type {HTMLInputElement} */ (
    set(html('input'), { autocomplete: 'off', spellcheck: 'false', ...attributes })
  );
}

/**
 * @param {string} name @param {(string | HTMLElement)[]} choices @param {string} value
 * @param {(value: string) => void} choose
 */
export function select(name, choices, value, choose) {
  const options = choices.map((choice) =>
    typeof choice === 'string' ? new Option(choice) : choice,
  );
  const list = /** @type {HTMLSelectElement} */ (set(html('select', options), { name }));
  list.value = value;
  list.addEventListener('change', () => choose(list.value));
  return list;
}

/** @param {string} name @param {string} text @param {boolean} isOn @param {(isOn: boolean) => void} turn */
export function checkbox(name, text, isOn, turn) {
  const box = input({ type: 'checkbox', name });
  box.checked = isOn;
  box.addEventListener('change', () => turn(box.checked));
  return html('label.check', box, text);
}

/** @param {string} title @param {HTMLElement} control */
export function labelled(title, control) {
  return html('label.field', html('span', title), control);
}

/** Choosing a lesson takes back every change. @param {LabState} state @param {() => void} changed */
export function lessonField(state, changed) {
  const groups = Object.entries(SETUP.lessons).map(([label, names]) =>
    set(html('optgroup', ...names.map((name) => new Option(name))), { label }),
  );
  const choices = [new Option('the first sale', ''), ...groups];
  const list = select('lesson', choices, state.sale.lesson ?? '', (lesson) => {
    state.sale = { lesson: lesson || undefined, keys: {} };
    changed();
  });
  const reset = button('reset', '↺', () => list.dispatchEvent(new Event('change')), 'Reset');
  return html('div.row', labelled('lesson', list), reset);
}

/** A place for a refusal, which takes no room while it is empty. */
export function problemLine() {
  return set(html('p.problem'), { role: 'alert' });
}

/** @param {HTMLElement} line @param {Refusal | null} refusal */
export function showProblem(line, refusal) {
  const cause = refusal?.error.replace(`${refusal.field}: `, '');
  fill(line, [cause && `${capital(cause)}.`]);
}

/** @param {string} name @param {string} text */
export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text]));
  set(html('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** The command and the file that repeat a sale. @param {SaleReport} report @param {Child[]} more */
export function takeAway({ repeat, scenario }, ...more) {
  const save = () => scenario && download('sale.json', scenarioFile(scenario));
  return html(
    'section.card.take-away',
    command('Run this sale in a terminal', repeat),
    html('div.row', button('save-scenario', 'Save the scenario', save), more),
  );
}
