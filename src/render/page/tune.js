/* The page of `tune`: the answer, and what each TTL risks and costs. */
import { line } from './axis.js';
import { html, svg, table } from './dom.js';
import { banner, card, legendOf, pageEnd, pageHead } from './parts.js';
import { tuneChart } from './tune_chart.js';
import { POINT_HEADINGS, chanceFigures, marksAt, pointFigures } from './tune_words.js';
import { figure, moment, time } from './words.js';

/** @param {TuneReport} report @returns {[Tone, string]} */
function answerOf({ check, marks: { round_ms: ttl } }) {
  if (check === 'too-short') return ['bad', '✕ Too short'];
  if (check === 'passed') return ['good', '✓ Long enough'];
  return ttl !== null && check !== 'unknown'
    ? ['good', `TTL ${moment(ttl)}`]
    : ['warning', '? No answer'];
}

/** @param {TuneReport} report */
function chartCard(report) {
  const { curve } = report;
  const stroke = (/** @type {string} */ name) =>
    svg(`g.curve.${name}`, {}, svg('polyline', { points: '0,8 24,8' }));
  const key = legendOf([
    [curve.length, 'sales with an overrun', stroke('risk')],
    [
      curve.length,
      'corrupt sales (95% interval)',
      svg('rect.corrupt-band', { width: 24, height: 16 }),
    ],
    [
      curve.some((point) => point.beyond_data),
      'unknown: too few measured times',
      svg('rect.left-out', { width: 24, height: 16 }),
    ],
    [curve.length, 'the risk that you accept', line('target', 0, 8, 24, 8)],
  ]);
  return card('What each TTL risks, and what it costs', tuneChart(report), key);
}

/** @param {TuneReport} report */
function curveCard(report) {
  const name = (/** @type {number} */ ttl) =>
    html('span', `${moment(ttl)} `, html('span.faint', marksAt(report, ttl)));
  return card(
    'The same as a table',
    table(
      ['TTL', ...POINT_HEADINGS],
      report.curve.map((point) => [name(point.ttl_ms), ...pointFigures(report, point)]),
    ),
    html(
      'p.faint',
      'An overrun is a hold that lasts longer than its TTL. In a corrupt sale, the orders and the stock do not add up. A range is a 95% interval.',
    ),
  );
}

/** @param {TuneReport} report */
function salesCard(report) {
  const rows = report.sales_at_ttl.map((sale) => [
    sale.slower > 1 ? `${sale.slower} times slower` : 'as given',
    sale.has_lock ? (report.scenario?.lock ?? '') : 'none, atomic update',
    sale.sells_out ? time(sale.last_order_ms) : '–',
    sale.wait_p99_ms === null ? '–' : time(sale.wait_p99_ms),
    figure(sale.gave_up),
    figure(sale.unsold),
    ...chanceFigures(report, sale.overrun_share, sale),
  ]);
  const headings = [
    'Work',
    'Lock',
    'Sell-out',
    'Wait p99',
    'Gave up',
    'Unsold',
    ...POINT_HEADINGS.slice(0, 2),
  ];
  return card(
    `The average sale with a TTL of ${moment(report.sales_ttl_ms ?? 0)}`,
    table(headings, rows),
  );
}

/** @param {TuneReport} report */
export function tunePage(report) {
  return [
    pageHead(report),
    banner(
      ...answerOf(report),
      report.headline,
      html(
        'ul.reasons',
        report.explanation.map((sentence) => html('li', sentence)),
      ),
    ),
    report.curve.length + report.histogram.length > 0 && chartCard(report),
    report.curve.length > 0 && curveCard(report),
    report.sales_at_ttl.length > 0 && salesCard(report),
    ...pageEnd(report),
  ];
}
