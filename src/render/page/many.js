/* The page of many sales: how their verdicts fell, and how each total was spread. */
import { label, line, linear, roundTicks } from './axis.js';
import { drawToFit, fill, html, rem, svg, table } from './dom.js';
import { badge, card, command, pageEnd, pageHead, verdictBanner } from './parts.js';
import {
  TROUBLE_NAMES,
  VERDICT_NAMES,
  WORDS,
  counted,
  figure,
  measureClass,
  measureTitle,
  measureWords,
  percent,
} from './words.js';

/** @param {Summary} summary */
export function verdictShares({ verdicts, runs }) {
  const seen = VERDICT_NAMES.filter((verdict) => verdicts[verdict] > 0);
  const parts = seen.map((verdict) => {
    const part = html(
      `span.${WORDS.verdicts[verdict].tone}`,
      verdicts[verdict] / runs > 0.06 && WORDS.verdicts[verdict].sign,
    );
    part.style.flexGrow = String(verdicts[verdict]);
    return part;
  });
  const key = seen.map((verdict) =>
    html(
      'li',
      badge(verdict),
      ` ${counted(verdicts[verdict], 'sale')}, ${percent(verdicts[verdict] / runs)}`,
    ),
  );
  return html('div.shares', html('div', parts), html('ul', key));
}

/** @param {string} name @param {NonNullable<Spread['bins']>} bins @param {number} width */
function drawHistogram(name, bins, width) {
  const unit = rem();
  const [height, floor] = [unit * 8, unit * 6.6];
  const grain = WORDS.measures[name].is_time ? 0.001 : 1;
  const [from, to] = [bins[0].from - grain / 2, bins[bins.length - 1].to + grain / 2];
  const most = Math.max(...bins.map(({ sales }) => sales));
  const left = unit * (figure(most).length * 0.5 + 0.6);
  const [x, y] = [linear(from, to, left, width - unit * 1.5), linear(0, most, floor, unit * 0.6)];
  const bars = bins.map((bin) => {
    const [start, end] = [x(bin.from - grain / 2), x(bin.to + grain / 2)];
    const top = Math.min(y(bin.sales), floor - 1.5);
    const range = [...new Set([bin.from, bin.to].map((value) => measureWords(name, value)))].join(
      ' to ',
    );
    const place = { x: start, y: top, width: Math.max(end - start - 1, 1), height: floor - top };
    return svg(
      `rect.bin${measureClass(name, bin.from || bin.to)}`,
      place,
      svg('title', {}, `${range}: ${counted(bin.sales, 'sale')}`),
    );
  });
  const ticks = roundTicks(from, to, width / (unit * (grain < 1 ? 5.5 : 3.5)), grain).values;
  return svg(
    'svg',
    { width, height, role: 'img', 'aria-label': `Sales by ${measureTitle(name)}` },
    [0, most].flatMap((sales) => [
      line('grid', left, y(sales), x(to), y(sales)),
      label('name', left - 5, y(sales), figure(sales)),
    ]),
    bars,
    ticks.map((tick) => label('tick', x(tick), floor + unit * 0.8, measureWords(name, tick))),
  );
}

/**
 * Those of the totals and timings that differ from one sale to the next.
 * @param {Summary} summary
 */
function histograms({ summary }) {
  const names = new Set([
    ...TROUBLE_NAMES,
    'orders',
    'last_order_ms',
    'wait_ms.p99',
    'hold_ms.max',
  ]);
  return [...names]
    .filter((name) => summary[name])
    .flatMap((name) => {
      const { bins = [], mean, max } = summary[name];
      if (bins.length < 2) return [];
      const plot = html('div');
      const caption = html(
        'span.faint',
        ` mean ${measureWords(name, mean)}, largest ${measureWords(name, max)}`,
      );
      drawToFit(plot, (width) => fill(plot, [drawHistogram(name, bins, width)]));
      return html('figure', html('figcaption', html('strong', measureTitle(name)), caption), plot);
    });
}

/** @param {Summary} summary */
function spreadTable({ summary }) {
  const rows = Object.entries(summary).map(([name, { mean, max, share, share_ci95: interval }]) => [
    measureTitle(name),
    measureWords(name, mean),
    measureWords(name, max),
    WORDS.measures[name]?.tone && percent(share),
    WORDS.measures[name]?.tone && interval.map(percent).join(' to '),
  ]);
  return table(['In one sale', 'Mean', 'Largest', 'Sales that had any', '95% interval'], rows);
}

/** @param {ManyReport} report */
export function manyPage(report) {
  const { verdict, verdicts, runs } = report;
  const { title } = WORDS.verdicts[verdict];
  const count = verdicts[verdict] === runs ? 'all' : `${figure(verdicts[verdict])} of`;
  const caveat =
    verdict === 'safe'
      ? ' They say nothing about rarer faults, or about faults that this scenario does not have.'
      : '';
  const charts = histograms(report);
  return [
    pageHead(report),
    verdictBanner(report, `${title} in ${count} ${counted(runs, 'sale')}.${caveat}`),
    card(
      'Verdicts',
      verdictShares(report),
      report.replay && command(`Replay the worst sale, seed ${report.worst_seed}`, report.replay),
      charts.length > 0 && [
        html('h2', 'How many sales had each value'),
        html('div.histograms', charts),
      ],
    ),
    card('Totals and timings', spreadTable(report)),
    ...pageEnd(report),
  ];
}
