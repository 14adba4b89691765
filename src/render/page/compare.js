/* The page of a comparison: a coloured table, in which each cell opens its details and its replay. */
import { cellsFor, keysOf, signNotes } from './cells.js';
import { definitions, html, set, table } from './dom.js';
import { badge, card, checkBadge, pageEnd, pageHead, verdictBanner } from './parts.js';
import { mainView } from './sale.js';
import {
  VERDICT_NAMES,
  capital,
  counted,
  figure,
  measureClass,
  measureTitle,
  measureWords,
} from './words.js';

/** @typedef {import('./cells.js').CellMaker} CellMaker */

/**
 * @param {Row[]} rows
 * @param {(row: Row) => string} lineOf
 * @param {(row: Row) => string} columnOf
 * @param {string} corner
 * @param {CellMaker} cell
 */
function matrix(rows, lineOf, columnOf, corner, cell) {
  const columns = [...new Set(rows.map(columnOf))];
  /** @type {Map<string, HTMLElement[]>} */
  const lines = new Map(rows.map((row) => [lineOf(row), []]));
  for (const row of rows)
    (lines.get(lineOf(row)) ?? [])[columns.indexOf(columnOf(row))] = cell(row, columns.length > 6);
  const cells = [...lines].map(([name, found]) => [name, ...columns.map((_, i) => found[i])]);
  return html(
    columns.length > 6 ? 'div.matrix.brief' : 'div.matrix',
    table([corner, ...columns], cells),
  );
}

/**
 * "set-lua + fenced": the lock, and whatever else differs from the first row.
 * @param {Row} row
 * @param {Row} first
 */
function lockName({ vary }, first) {
  const parts = Object.entries(vary ?? {}).filter(
    ([key, value]) => key === 'lock' || value !== first.vary?.[key],
  );
  return parts.map(([, value]) => value).join(' + ');
}

const COST_HEADINGS = ['Sell-out', 'Wait p99', 'Round trips per order'];

/** @param {RanRow} row */
function costs({ summary, sold_out }) {
  const orders = summary.orders.mean;
  const mean = (/** @type {string} */ name) => measureWords(name, summary[name].mean);
  return [
    sold_out ? mean('last_order_ms') : '–',
    mean('wait_ms.p99'),
    orders > 0 ? figure(summary.lock_round_trips.mean / orders) : '–',
  ];
}

/** @param {Row[]} rows @param {string[]} keys @param {CellMaker} cell */
function rowTable(rows, keys, cell) {
  const isSeen = (/** @type {string} */ name) =>
    rows.some((row) => 'summary' in row && row.summary[name].share > 0);
  const troubles = [
    'oversold',
    ...['overruns', 'rejected_writes', 'cancelled_orders', 'gave_up', 'unsold'].filter(isSeen),
  ];
  const hasChecks = rows.some((row) => 'checks' in row);
  const figures = (/** @type {RanRow} */ row) => [
    ...(hasChecks ? [row.exit_code !== undefined && checkBadge(row.exit_code)] : []),
    ...troubles.map((name) => {
      const { mean } = row.summary[name];
      return html(`span.figure${measureClass(name, mean)}`, figure(mean));
    }),
    ...costs(row),
  ];
  const headings = [
    keys.join(', '),
    'Verdict',
    ...(hasChecks ? ['Expect'] : []),
    ...troubles.map(measureTitle),
    ...COST_HEADINGS,
  ];
  const name = (/** @type {Row} */ row) =>
    html('span.whole', keys.map((key) => keysOf(row)[key]).join(', '));
  return table(
    headings.map(capital),
    rows.map((row) => [
      name(row),
      cell(row, false),
      ...('skipped' in row ? headings.slice(2).map(() => '') : figures(row)),
    ]),
  );
}

/** @param {Row[]} rows */
function costCard(rows) {
  /** @type {Map<string, import('./dom.js').Child[]>} */
  const lines = new Map();
  for (const row of rows) {
    const name = lockName(row, rows[0]);
    if ('skipped' in row) continue;
    const stall = row.runs_jammed
      ? 'for ever'
      : measureWords('stall_ms', row.summary['stall_ms.max'].mean);
    if (row.scenario === 'none') lines.set(name, [name, ...costs(row)]);
    if (row.scenario === 'crash') lines.get(name)?.push(stall);
  }
  const headings = [
    'Lock',
    ...COST_HEADINGS,
    ...(rows.some((row) => row.scenario === 'crash') ? ['Stall after a crash'] : []),
  ];
  return lines.size > 0 && card('What each lock costs', table(headings, [...lines.values()]));
}

/** @param {CompareReport} report */
function hazardCard({ hazards = {}, rows }) {
  const meanings = Object.entries(hazards).filter(([name]) =>
    rows.some((row) => row.scenario === name),
  );
  return meanings.length > 0 && card('The hazards', definitions(meanings, 'dl.hazards'));
}

/** The verdict and timeline of a shop's worst sale. @param {CompareReport} report */
function worstSale(report) {
  if (!report.worst_sale) return [];
  const sale = { ...report, ...report.worst_sale };
  return [verdictBanner(sale, sale.cause), sale.holds.length > 0 && mainView(sale).element];
}

/** @param {CompareReport} report */
export function comparePage(report) {
  const { rows, grid } = report;
  const ran = rows.flatMap((row) => ('skipped' in row ? [] : row));
  const allKeys = rows.length ? Object.keys(keysOf(rows[0])) : [];
  const varied = allKeys.filter((key) =>
    rows.some((row) => keysOf(row)[key] !== keysOf(rows[0])[key]),
  );
  const keys = varied.length ? varied : allKeys;
  const panel = set(
    html(
      'div.panel',
      html('p.faint', 'Choose a cell to see its details, and the command that replays it.'),
    ),
    { 'aria-live': 'polite' },
  );
  const cell = cellsFor(report, panel, keys);
  const seen = VERDICT_NAMES.filter((verdict) => ran.some((row) => row.verdict === verdict));
  const runs = ran.reduce((most, row) => Math.max(most, row.runs), 0);
  const [down, across] = keys;
  const result = card(
    ran.some((row) => 'complete' in row)
      ? 'The worst verdict that was found'
      : `The worst verdict in ${counted(runs, 'sale')} each`,
    grid &&
      matrix(
        rows,
        (row) => lockName(row, rows[0]),
        (row) => row.scenario,
        'Lock',
        cell,
      ),
    !grid &&
      keys.length === 2 &&
      matrix(
        rows,
        (row) => keysOf(row)[down],
        (row) => keysOf(row)[across],
        `${down} ↓  ${across} →`,
        cell,
      ),
    !grid && rowTable(rows, keys, cell),
    html(
      'p.key',
      seen.map((verdict) => badge(verdict)),
      html(
        'span.faint',
        signNotes(rows),
        'A percentage is the share of sales with that verdict.',
        !grid && ' The numbers are means.',
      ),
    ),
    report.no_answer && html('p.notice', `No answer: ${report.no_answer}.`),
    panel,
  );
  const subject = rows.length && !keys.includes('scenario') ? ` of ${rows[0].scenario}` : '';
  const title = grid ? 'Locks against hazards' : counted(rows.length, 'combination') + subject;
  return [
    pageHead(report, report.shop ? `${report.shop.file} against hazards` : title),
    result,
    ...worstSale(report),
    hazardCard(report),
    grid && costCard(rows),
    ...pageEnd(report),
  ];
}
