/* "Take a challenge": break a lock, or make a sale safe against the search. */
import { button, fill, html, list, set } from '../../render/page/dom.js';
import { saveAddress } from './address.js';
import { CHALLENGES, challengeQuestion } from './challenges.js';
import { problemLine, showProblem } from './controls.js';
import { Ending, Game, nothingFound } from './game.js';
import { Knobs } from './knobs.js';
import { Follower } from './server.js';

/** @param {LabState} state @param {Question} question @returns {Mode} */
function attacking(state, question) {
  const problem = problemLine();
  const answered = (/** @type {Board | Refusal} */ answer) =>
    showProblem(problem, 'error' in answer ? answer : null);
  const game = new Game(state, () => question, answered, true);
  game.go(state.moves);
  game.element.prepend(problem);
  return game;
}

/** @param {LabState} state @param {Question} start @param {string[]} keys @returns {Mode} */
function defending(state, start, keys) {
  const question = () => ({ ...start, keys: { ...start.keys, ...state.defence } });
  const [result, ending] = [set(html('div.advice'), { role: 'status' }), new Ending()];
  const knobs = new Knobs(keys, [], () => state.defence, changed);
  const checks = new Follower('play', knobs.element, (board) => {
    knobs.showProblem('error' in board ? board : null);
    if (!('error' in board)) knobs.show(board.scenario);
  });
  const attacks = new Follower('attack', result, (search) => {
    if ('error' in search) return fill(result, [html('p.problem', search.error)]);
    ending.show(search.report);
    const claim = 'Solved: no schedule makes the sale corrupt or stuck.';
    const found = html('p.notice', 'Not solved. The search found this sale:');
    return fill(result, [search.result === 'found' ? found : nothingFound(search, claim)]);
  });
  function dispose() {
    checks.forget();
    attacks.forget();
    ending.show();
    fill(result, []);
  }
  function changed() {
    dispose();
    saveAddress(state);
    checks.ask(question());
  }
  const attack = button('forward.attack', 'Let the search try to break it', () => {
    fill(result, [html('p.notice', 'Searching…')]);
    attacks.ask(question());
  });
  changed();
  const form = html('section.card.defence', knobs.element, knobs.problem, html('div', attack));
  return { element: html('div.sections', form, result, ending.element), dispose };
}

/** @implements {Mode} */
export class Challenging {
  /** @type {Mode | null} */
  present = null;
  stage = html('div.sections');

  /** @param {LabState} state */
  constructor(state) {
    this.state = state;
    this.buttons = CHALLENGES.map(({ title }, i) =>
      button('challenge', title, () => {
        Object.assign(state, { challenge: i + 1, moves: [], defence: {} });
        this.open();
      }),
    );
    const group = (/** @type {boolean} */ defends) =>
      list(
        'ol.challenges',
        this.buttons.filter((_, i) => Boolean(CHALLENGES[i].knobs) === defends),
      );
    const side = [
      html('h2', 'Sell one item twice'),
      group(false),
      html('h2', 'Make it safe'),
      group(true),
    ];
    this.element = html('div.bench', html('aside.card', side), this.stage);
    this.open();
  }

  open() {
    const { state } = this;
    const challenge = CHALLENGES[state.challenge - 1] ?? CHALLENGES[0];
    const { title, text, knobs } = challenge;
    const question = challengeQuestion(challenge);
    this.dispose();
    this.present = knobs ? defending(state, question, knobs) : attacking(state, question);
    this.buttons.forEach((one, i) =>
      set(one, { 'aria-current': String(CHALLENGES[i] === challenge) }),
    );
    const task = knobs ? 'make this sale safe' : 'sell one item twice';
    fill(this.stage, [
      html('div', html('h2', `${title}: ${task}`), html('p', text)),
      this.present.element,
    ]);
  }

  dispose() {
    this.present?.dispose();
  }
}
