/* The cells of a comparison, the panel that one opens, and the arrow keys that move among them. */
import { button, fill, html, set } from './dom.js';
import { verdictShares } from './many.js';
import { badge, checkBadge, checkList, command } from './parts.js';
import { TROUBLE_NAMES, WORDS, capital, counted, figure, measureTitle, percent } from './words.js';

/** @typedef {(row: Row, isBrief: boolean) => HTMLElement} CellMaker */

/** What sets a row apart. @param {Row} row @returns {Record<string, string>} */
export function keysOf(row) {
  return { scenario: row.scenario, ...row.vary };
}

/** @param {RanRow} row */
function searchWords({ complete, schedules_tried: tried = 0, verdict, verdicts }) {
  if (complete === undefined) return null;
  if (verdicts[verdict] === 0)
    return [badge(verdict), ' The search found this, and the random sales did not.'];
  if (complete) return `The search tried all ${counted(tried, 'schedule')} within its limits.`;
  if (verdict === 'corrupt') return null;
  return `The search tried ${counted(tried, 'schedule')}, but not all. A worse one may exist.`;
}

/** @param {CompareReport} report @param {Row} row @param {string[]} keys */
function rowDetails({ grid, hazards }, row, keys) {
  const name = (/** @type {string} */ key) => (grid && key === 'scenario' ? 'hazard' : key);
  const title = html(
    'h2',
    keys.map((key) => html('span', html('span.faint', `${name(key)} `), keysOf(row)[key])),
  );
  const meaning = hazards?.[row.scenario];
  const hazard = meaning && html('p.faint', `${capital(meaning)}.`);
  if ('skipped' in row) {
    const why = `${row.unreached ? 'Not run' : 'Does not apply'}: ${row.skipped}.`;
    return [html('div.summary', title), hazard, html('p', why)];
  }
  const means = TROUBLE_NAMES.filter((total) => row.summary[total]?.share > 0)
    .filter((total) => !WORDS.measures[total].is_time)
    .map((total) => `${measureTitle(total).toLowerCase()} ${figure(row.summary[total].mean)}`);
  const search = searchWords(row);
  return [
    html('div.summary', title, verdictShares(row)),
    hazard,
    search && html('p', search),
    row.no_answer && html('p.notice', `No answer: ${row.no_answer}.`),
    row.checks && [
      row.exit_code === 1 &&
        row.checks.every(({ passed }) => passed) &&
        html('p', checkBadge(1), ' A sale that stopped early was already corrupt.'),
      checkList(row.checks, row.runs_cut_short > 0 || row.exit_code === 3),
    ],
    command(
      `${means.length ? `Mean for one sale: ${means.join(', ')}. ` : ''}Replay the worst sale:`,
      row.replay,
    ),
  ].flat();
}

/**
 * A cell is green only if its search was complete and its expectations were met.
 * @param {Row} row
 * @returns {{tone?: Tone, sign: string, words: string, share?: string}}
 */
function cellFace(row) {
  if ('skipped' in row)
    return row.unreached
      ? { tone: 'neutral', sign: '…', words: 'Not run' }
      : { sign: '–', words: 'Does not apply' };
  const { sign, title, tone } = WORDS.verdicts[row.verdict];
  const part = row.verdicts[row.verdict] / row.runs;
  const share = part > 0 && part < 1 ? percent(part) : '';
  const words = share ? `${title} ${share}` : title;
  if (row.exit_code === 1) return { tone: 'bad', sign: '✕', words: `${words}, not as expected` };
  if (row.verdict !== 'safe') return { tone, sign, words, share };
  if (row.exit_code === 3 || row.no_answer)
    return { tone: 'neutral', sign: '?', words: 'No answer' };
  if (row.complete === false) return { tone: 'neutral', sign: '✓?', words: 'Safe so far' };
  return { tone, sign, words, share };
}

/** What the signs other than the verdicts mean, if any cell has them. @param {Row[]} rows */
export function signNotes(rows) {
  const signs = new Set(rows.map((row) => cellFace(row).sign));
  return [
    signs.has('✓?') && '✓? Nothing was found, but the search was not complete. ',
    signs.has('–') && '– Does not apply. ',
    signs.has('…') && '… Not run, because the comparison stopped early. ',
  ];
}

/**
 * The nearest cell in the direction of an arrow key.
 * @param {HTMLElement} cell
 * @param {string} key
 */
function neighbour(cell, key) {
  const place = /** @type {HTMLTableCellElement} */ (cell.parentElement);
  const line = /** @type {HTMLTableRowElement} */ (place.parentElement);
  /** @type {Record<string, Element | null | undefined>} */
  const places = {
    ArrowLeft: place.previousElementSibling,
    ArrowRight: place.nextElementSibling,
    ArrowUp: line.previousElementSibling?.children[place.cellIndex],
    ArrowDown: line.nextElementSibling?.children[place.cellIndex],
    Home: line.cells[1],
    End: line.lastElementChild,
  };
  return /** @type {HTMLElement | null | undefined} */ (places[key]?.querySelector('.cell'));
}

/**
 * Makes the cells, each of which fills the panel. Together they are one stop for the Tab key.
 * @param {CompareReport} report
 * @param {HTMLElement} panel
 * @param {string[]} keys
 * @returns {CellMaker}
 */
export function cellsFor(report, panel, keys) {
  /** @type {HTMLElement | undefined} */
  let current;
  return (row, isBrief) => {
    const choose = () => {
      if (current) set(current, { tabindex: -1 }).removeAttribute('aria-current');
      current = set(cell, { tabindex: 0, 'aria-current': 'true' });
      cell.focus();
      fill(panel, rowDetails(report, row, keys));
      // The panel sticks to the bottom of the window, where it may have grown over the cell.
      const covered = cell.getBoundingClientRect().bottom + 4 - panel.getBoundingClientRect().top;
      if (covered > 0) scrollBy(0, covered);
    };
    const { tone, sign, words, share } = cellFace(row);
    const face = [html('b', sign), isBrief ? share : tone && words];
    const cell = button(tone ? `cell.${tone}` : 'cell', face, choose, words);
    cell.addEventListener('keydown', (event) => {
      const next = !event.altKey && neighbour(cell, event.key);
      if (!next) return;
      event.preventDefault();
      next.click();
    });
    current ??= cell;
    return set(cell, { tabindex: cell === current ? 0 : -1 });
  };
}
