/* The lab's page: a tab for each way to use it. */
import { button, fill, html, set } from '../../render/page/dom.js';
import { themeButton } from '../../render/page/parts.js';
import { readAddress } from './address.js';
import { Challenging } from './challenging.js';
import { playing } from './playing.js';
import { Turning } from './turning.js';

/** @type {{name: string, title: string, open: (state: LabState) => Mode}[]} */
const MODES = [
  { name: 'knobs', title: 'Change the sale', open: (state) => new Turning(state) },
  { name: 'play', title: 'Play it', open: playing },
  { name: 'challenge', title: 'Take a challenge', open: (state) => new Challenging(state) },
];

let state = readAddress();
/** @type {Mode | null} */
let present = null;
const body = html('div');
const tabs = MODES.map(({ name, title }) =>
  button(`tab.to-${name}`, title, () => {
    if (name === state.mode) return;
    Object.assign(state, { mode: name, moves: [], defence: {} });
    openMode();
  }),
);

function openMode() {
  const mode = MODES.find(({ name }) => name === state.mode) ?? MODES[0];
  tabs.forEach((tab, i) => set(tab, { 'aria-current': String(MODES[i] === mode) }));
  present?.dispose();
  present = mode.open(state);
  fill(body, [present.element]);
}

addEventListener('hashchange', () => {
  state = readAddress();
  openMode();
});
const head = html('header.top', html('h1', 'flashlock lab'), html('nav', tabs), themeButton());
document.body.append(html('main', head, body));
openMode();
