/* The challenges, easiest first. None says whether it can be done: only the search does. */
import { SETUP } from './server.js';

/**
 * @typedef {object} Challenge
 * @property {string} title
 * @property {string} text
 * @property {Record<string, string>} keys
 * @property {string} hazards
 * @property {string[]} [knobs] with these, the user defends the sale, and the search attacks it
 */

const ALL_HAZARDS = 'slow,pause,crash,failover';
const DEFENCES = ['lock', 'ttl', 'renew', 'on_lost_lock'];

/** @type {Challenge[]} */
export const CHALLENGES = [
  {
    title: 'No lock',
    text: 'Each buyer reads the stock, works, and writes one less.',
    keys: { lock: 'none' },
    hazards: 'none',
  },
  {
    title: 'A release before the write',
    text: 'The lock works, but the write arrives 5 ms after the release.',
    keys: { lock: 'set-lua', update: 'release-first' },
    hazards: 'none',
  },
  {
    title: 'A lease',
    text: 'The lock expires after 1 s. You choose how long the work takes.',
    keys: { lock: 'set-lua' },
    hazards: 'slow',
  },
  {
    title: 'A watchdog',
    text: 'The holder renews its lease while it works. You may pause a buyer.',
    keys: { lock: 'watchdog' },
    hazards: 'slow,pause',
  },
  {
    title: 'A lock that never expires',
    text: 'A pause cannot make this lock expire. You may pause or crash a buyer, or cause a failover.',
    keys: { lock: 'setnx' },
    hazards: ALL_HAZARDS,
  },
  {
    title: 'Fencing',
    text: 'Each grant has a rising token, and the store checks it. You may use every fault so far.',
    keys: { lock: 'set-lua', update: 'fenced' },
    hazards: ALL_HAZARDS,
  },
  {
    title: 'Slow work',
    text: 'Work may take up to three times the TTL.',
    keys: { lock: 'set-del' },
    hazards: 'slow',
    knobs: DEFENCES,
  },
  {
    title: 'Slow work and crashes',
    text: 'Work may take up to three times the TTL, and a holder may crash.',
    keys: { lock: 'setnx' },
    hazards: 'slow,crash',
    knobs: DEFENCES,
  },
  {
    title: 'Pauses and failovers',
    text: 'A holder may also pause, and the server may fail over. Now you may change the update.',
    keys: { lock: 'set-lua' },
    hazards: ALL_HAZARDS,
    knobs: ['update', ...DEFENCES],
  },
];

if (SETUP.knobs.lock.choices?.includes('own'))
  CHALLENGES.push({
    title: 'Your own lock',
    text: 'The scripts of --lock-script. You choose how long the work takes.',
    keys: { lock: 'own' },
    hazards: 'slow',
  });

/** @param {Challenge} challenge @returns {Question} */
export function challengeQuestion({ keys, hazards }) {
  const sale = { stock: '1', buyers: '2', ttl: '1s', work: '100ms' };
  return { lesson: 'lease-expires', keys: { ...sale, ...keys }, hazards };
}
