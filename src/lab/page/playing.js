/* "Play it": a game on the lesson's lock, with the hazards that the user allows. */
import { html } from '../../render/page/dom.js';
import { checkbox, labelled, lessonField, select } from './controls.js';
import { Game } from './game.js';
import { Knobs } from './knobs.js';
import { SETUP } from './server.js';

/** @param {LabState} state @returns {Question} */
function questionOf({ sale, players, items, hazards }) {
  return {
    lesson: sale.lesson,
    keys: { ...sale.keys, buyers: players, stock: items },
    hazards: hazards.join() || 'none',
  };
}

/** @param {LabState} state @param {() => void} changed */
function hazardBoxes(state, changed) {
  const boxes = SETUP.hazards.map((name) =>
    checkbox(name, name === 'slow' ? 'slow work' : name, state.hazards.includes(name), (isOn) => {
      state.hazards = SETUP.hazards.filter((h) => (h === name ? isOn : state.hazards.includes(h)));
      changed();
    }),
  );
  return html('fieldset', html('legend', 'You may use'), boxes);
}

/** @param {LabState} state @returns {Mode} */
export function playing(state) {
  const restart = () => game.go([]);
  const more = ['work', 'on_lost_lock', 'owner', 'hosts', 'nodes', 'tries'];
  const knobs = new Knobs(['lock', 'update', 'ttl', 'renew'], more, () => state.sale.keys, restart);
  const answered = (/** @type {Board | Refusal} */ answer) => {
    knobs.showProblem('error' in answer ? answer : null);
    if (!('error' in answer)) knobs.show(answer.scenario);
  };
  const game = new Game(state, () => questionOf(state), answered, false);
  const size = (
    /** @type {string} */ title,
    /** @type {'players' | 'items'} */ name,
    /** @type {string[]} */ choices,
  ) =>
    labelled(
      title,
      select(name, choices, state[name], (value) => {
        state[name] = value;
        restart();
      }),
    );
  const side = html(
    'aside.card',
    [lessonField(state, restart), knobs.element, knobs.problem],
    [size('buyers', 'players', ['2', '3']), size('stock', 'items', ['1', '2'])],
    [hazardBoxes(state, restart), knobs.more],
  );
  game.go(state.moves);
  return { element: html('div.bench', side, game.element), dispose: () => game.dispose() };
}
