/* How a sale's times are written: from its start, or by the clock if the report gives one. */
import { roundTicks } from './axis.js';
import { moment, tickTime } from './words.js';

/**
 * @typedef {object} Clock
 * @property {(at: number) => string} moment
 * @property {(from: number, to: number, rems: number) => {at: number, text: string}[]} ticks as
 *   many as fit in that width
 */

const CLOCK_STEPS_S = [15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 43200, 86400];

/** @type {Clock} */
const STOPWATCH = {
  moment: (at) => moment(at),
  ticks(from, to, rems) {
    const { step, values } = roundTicks(from, to, rems / (to - from < to / 1000 ? 7.5 : 5.5));
    return values.map((at) => ({ at, text: tickTime(at, step) }));
  },
};

/** @param {number} epoch the Unix time of time 0, in ms @returns {Clock} */
function wallClock(epoch) {
  const midnight = epoch - (epoch % 86_400_000);
  const write = (/** @type {number} */ sinceMidnight, /** @type {number} */ decimals) => {
    const micros = Math.round(sinceMidnight * 1000);
    const seconds = new Date(Math.floor(micros / 1000)).toISOString().slice(11, 19);
    const fraction = String(micros % 1e6).padStart(6, '0');
    return decimals ? `${seconds}.${fraction.slice(0, decimals)}` : seconds;
  };
  const offset = epoch - midnight;
  return {
    moment: (at) => `${write(offset + at, 3)}\u00a0UTC`,
    ticks(from, to, rems) {
      const rough = roundTicks(from, to, rems / 7.5).step;
      const seconds = rough > 10_000 && CLOCK_STEPS_S.find((each) => each * 1000 >= rough);
      const step = seconds ? seconds * 1000 : rough;
      const decimals = step >= 1000 ? 0 : step >= 1 ? 3 : 6;
      const ticks = [];
      for (let i = Math.ceil((offset + from) / step); i * step <= offset + to; i++)
        ticks.push({ at: i * step - offset, text: write(i * step, decimals) });
      return ticks;
    },
  };
}

/** @param {SaleReport} report */
export function clockOf({ epoch_ms: epoch }) {
  return epoch ? wallClock(epoch) : STOPWATCH;
}
