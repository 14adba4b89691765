/* The lab's state as the end of its address: #lesson=fencing&ttl=2s&fault=crash,hold=1 */
import { SETUP } from './server.js';

/** Browsers refuse to change an address many times a second. */
const SAVE_EVERY_MS = 120;

const USUAL = { mode: 'knobs', hazards: 'slow,pause,crash,failover', players: '2', items: '1' };

/** @param {URLSearchParams} words @param {string} prefix */
function readKeys(words, prefix) {
  const given = Object.keys(SETUP.knobs).filter((key) => words.has(prefix + key));
  return Object.fromEntries(given.map((key) => [key, words.get(prefix + key) ?? '']));
}

/** @param {URLSearchParams} words @param {string} prefix @returns {Question} */
function readSale(words, prefix) {
  const faults = words.getAll(`${prefix}fault`);
  return {
    lesson: words.get(`${prefix}lesson`) || undefined,
    keys: readKeys(words, prefix),
    faults: faults.length ? faults.filter(Boolean) : undefined,
  };
}

/** @param {Question} sale @param {string} prefix */
function saleWords({ lesson, keys, faults }, prefix) {
  const words = [
    ...(lesson ? [['lesson', lesson]] : []),
    ...Object.entries(keys),
    ...(faults?.length === 0 ? [''] : (faults ?? [])).map((fault) => ['fault', fault]),
  ];
  return words.map(([name, value]) => [prefix + name, value]);
}

/** @returns {LabState} */
export function readAddress() {
  const words = new URLSearchParams(location.hash.slice(1));
  const word = (/** @type {keyof USUAL} */ name) => words.get(name) ?? USUAL[name];
  return {
    mode: word('mode'),
    sale: readSale(words, ''),
    pinned: words.has('pin') ? readSale(words, 'pin.') : undefined,
    isVoting: words.has('vote'),
    hazards: word('hazards').split(',').filter(Boolean),
    players: word('players'),
    items: word('items'),
    challenge: Number(words.get('challenge') ?? 1),
    defence: readKeys(words, 'try.'),
    moves: words.get('moves')?.split(',').map(Number) ?? [],
  };
}

/** @param {LabState} state */
function addressOf(state) {
  const { mode, players, items, pinned, moves } = state;
  const plain = Object.entries({ mode, players, items, hazards: state.hazards.join() });
  const words = [
    ...plain.filter(([name, value]) => value !== USUAL[/** @type {keyof USUAL} */ (name)]),
    ...saleWords(state.sale, ''),
    ...(pinned ? [['pin', ''], ...saleWords(pinned, 'pin.')] : []),
    ...(state.isVoting ? [['vote', '']] : []),
    ...(mode === 'challenge' ? [['challenge', String(state.challenge)]] : []),
    ...saleWords({ keys: state.defence }, 'try.'),
    ...(moves.length ? [['moves', moves.join()]] : []),
  ];
  return `#${new URLSearchParams(words)}`.replace(/%2C|%3D/g, decodeURIComponent);
}

let timer = 0;

/** @param {LabState} state */
export function saveAddress(state) {
  clearTimeout(timer);
  timer = window.setTimeout(() => history.replaceState(null, '', addressOf(state)), SAVE_EVERY_MS);
}
