/* The risk and the cost of each TTL, over the histogram of work, on one axis of time. */
import { label, line, linear, logTicks, logarithmic, roundTicks } from './axis.js';
import { definitions, drawToFit, fill, html, rem, showDetailsOver, svg } from './dom.js';
import { POINT_HEADINGS, marksAt, pointFigures } from './tune_words.js';
import { moment, percent, tickTime } from './words.js';

/**
 * @typedef {import('./axis.js').Scale} Scale
 * @typedef {{x: Scale, left: number, right: number, top: number, bottom: number, unit: number}} Plot
 */

/** @param {Plot} plot @param {string} title @param {Scale} y @param {[number, string][]} levels */
function plotFrame({ left, right, top, bottom, unit }, title, y, levels) {
  return [
    label('heading', 0, top - unit * 1.2, title),
    line('grid', left, bottom, right, bottom),
    ...levels.flatMap(([value, text]) => [
      line('grid', left, y(value), right, y(value)),
      label('name', left - 6, y(value), text),
    ]),
  ];
}

/**
 * @param {string} name
 * @param {Plot} plot
 * @param {Scale} y
 * @param {CurvePoint[]} points
 * @param {(point: CurvePoint) => number | null} valueOf
 */
function curve(name, { x, unit }, y, points, valueOf) {
  const known = points.filter((point) => valueOf(point) !== null);
  const places = known.map((point) => ({ cx: x(point.ttl_ms), cy: y(valueOf(point) ?? 0) }));
  return svg(
    `g.curve.${name}`,
    {},
    svg('polyline', { points: places.map(({ cx, cy }) => `${cx},${cy}`).join(' ') }),
    places.map((place) => svg('circle', { ...place, r: unit * 0.22 })),
  );
}

/**
 * The band in which the chance of a corrupt sale lies.
 * @param {Plot} plot
 * @param {(share: number) => number} y
 * @param {CurvePoint[]} points
 */
function corruptBand({ x }, y, points) {
  const known = points.filter(({ corrupt_ci95: [low, high] }) => low > 0 || high < 1);
  const edge = (/** @type {number} */ end) =>
    known.map((point) => `${x(point.ttl_ms)},${y(point.corrupt_ci95[end])}`);
  return svg('polygon.corrupt-band', { points: [...edge(1), ...edge(0).reverse()].join(' ') });
}

/**
 * On a logarithmic scale, whose floor stands for no risk at all.
 * @param {TuneReport} report
 * @param {Plot} plot
 */
function drawRisk({ curve: all, risk }, plot) {
  const points = all.filter((point) => !point.beyond_data);
  const unknownFrom = plot.x(points.at(-1)?.ttl_ms ?? 0);
  const least = Math.min(risk || 1, ...points.map((point) => point.risk || 1));
  const floor = 10 ** Math.floor(Math.log10(Math.max(least, risk / 1000, 1e-9)) - 0.3);
  const y = logarithmic(floor, 1, plot.bottom, plot.top);
  /** @type {[number, string][]} */
  const levels = logTicks(floor, 1, 5).map((share) => [
    share,
    `${share < floor * 1.5 ? '≤ ' : ''}${percent(share)}`,
  ]);
  return [
    ...plotFrame(plot, 'Chance for one sale (log scale)', y, levels),
    points.length < all.length &&
      svg('rect.left-out', {
        x: unknownFrom,
        y: plot.top,
        width: plot.right - unknownFrom,
        height: plot.bottom - plot.top,
      }),
    line('target', plot.left, y(risk), plot.right, y(risk)),
    label('haloed', plot.left + 6, y(risk) + plot.unit * 0.8, `you accept ${percent(risk)}`),
    corruptBand(plot, y, points),
    curve('risk', plot, y, points, (point) => point.risk),
  ];
}

/** @param {TuneReport} report @param {Plot} plot */
function drawCost({ curve: points }, plot) {
  const most = Math.max(1, ...points.map((point) => point.crash_stall_ms ?? 0));
  const y = linear(0, most, plot.bottom, plot.top);
  const { step, values } = roundTicks(0, most, 3);
  return [
    ...plotFrame(
      plot,
      'How long a crash blocks the buyers',
      y,
      values.map((ms) => [ms, tickTime(ms, step)]),
    ),
    curve('cost', plot, y, points, (point) => point.crash_stall_ms),
  ];
}

/** @param {TuneReport} report @param {Plot} plot */
function drawWork({ histogram }, plot) {
  const { x, bottom, right } = plot;
  const most = Math.max(...histogram.map(({ share }) => share));
  const y = linear(0, most, bottom, plot.top);
  const bars = histogram
    .filter(({ share, from_ms }) => share > 0 && x(from_ms) < right)
    .map(({ from_ms, to_ms, share }) => {
      const top = Math.min(y(share), bottom - 1);
      const width = Math.max(Math.min(x(to_ms), right) - x(from_ms) - 1, 1);
      return svg('rect.bin.neutral', { x: x(from_ms), y: top, width, height: bottom - top });
    });
  return [
    ...plotFrame(plot, 'Share of holds whose work takes this long', y, [
      [0, '0%'],
      [most, percent(most)],
    ]),
    ...bars,
  ];
}

/**
 * A line down the chart for each named TTL. A label takes the first tier that has room.
 * A TTL beyond the axis gets only a label, at the right edge.
 * @param {TuneReport} report
 * @param {Plot} plot
 */
function drawMarks(report, { x, right, bottom, unit }) {
  /** @type {number[]} */
  const tiers = [];
  const marks = report.curve
    .filter(({ ttl_ms }) => marksAt(report, ttl_ms))
    .map(({ ttl_ms: ttl }) => {
      const isFar = x(ttl) > right + 1;
      const text = `${marksAt(report, ttl)} ${moment(ttl)}${isFar ? ' →' : ''}`;
      const width = text.length * unit * 0.47;
      const start = Math.max(0, Math.min(x(ttl) - width / 2, right + unit - width));
      const tier = [...tiers, -1].findIndex((end) => end < start);
      tiers[tier] = start + width + unit / 2;
      const name = ttl === report.marks.round_ms ? 'marker.answered' : 'marker';
      const y = -unit * (0.6 + tier * 1.1);
      return [
        !isFar && line(name, x(ttl), y + unit * 0.6, x(ttl), bottom),
        label(`${name}.tick.haloed`, start + width / 2, y, text),
      ];
    });
  return {
    lines: marks.map(([stem]) => stem),
    labels: marks.map(([, text]) => text),
    height: unit * (tiers.length * 1.1 + 0.2),
  };
}

/**
 * One far TTL, such as a library's default of a minute, would squeeze all the rest to the left.
 * @param {TuneReport} report
 */
function axisEnd({ curve: points, histogram }) {
  const end = histogram.at(-1)?.to_ms ?? points.at(-1)?.ttl_ms ?? 1;
  return Math.max(end, ...points.map((point) => point.ttl_ms).filter((ttl) => ttl <= 1.5 * end));
}

/** @param {TuneReport} report @param {number} width */
function drawChart(report, width) {
  const unit = rem();
  const [left, right] = [unit * 5, width - unit * 1.5];
  const last = axisEnd(report);
  const near = { ...report, curve: report.curve.filter((point) => point.ttl_ms <= last) };
  const x = linear(0, last, left, right);
  /** @type {[boolean, number, (report: TuneReport, plot: Plot) => import('./dom.js').Child[]][]} */
  const plots = [
    [report.curve.length > 0, 11, drawRisk],
    [report.curve.some((point) => point.crash_stall_ms !== null), 4, drawCost],
    [report.histogram.length > 0, 4, drawWork],
  ];
  const plot = { x, left, right, unit, top: 0, bottom: 0 };
  const drawn = plots
    .filter(([isDrawn]) => isDrawn)
    .flatMap(([, height, draw]) => {
      plot.top = plot.bottom + unit * (plot.bottom ? 3 : 2.2);
      plot.bottom = plot.top + unit * height;
      return draw(near, plot);
    });
  const { step, values } = roundTicks(0, last, width / (unit * 6));
  const ticks = values.map((tick) =>
    label('tick', x(tick), plot.bottom + unit * 0.9, tickTime(tick, step)),
  );
  const marks = drawMarks(report, plot);
  const height = marks.height + plot.bottom + unit * 1.6;
  const box = { width, height, viewBox: `0 ${-marks.height} ${width} ${height}` };
  const about = {
    role: 'img',
    'aria-label': 'Risk and cost by TTL. The table below has the same numbers.',
  };
  return { x, picture: svg('svg', { ...box, ...about }, marks.lines, drawn, ticks, marks.labels) };
}

/** @param {TuneReport} report */
export function tuneChart(report) {
  const chart = html('div.tuning');
  let x = linear(0, 1, 0, 1);
  drawToFit(chart, (width) => {
    const drawn = drawChart(report, width);
    x = drawn.x;
    fill(chart, [drawn.picture]);
  });
  showDetailsOver(chart, ({ clientX }) => {
    const distance = (/** @type {CurvePoint} */ point) =>
      Math.abs(x(point.ttl_ms) - clientX + chart.getBoundingClientRect().left);
    const [nearest] = [...report.curve].sort((a, b) => distance(a) - distance(b));
    if (!nearest) return null;
    return [
      html('strong', `TTL ${moment(nearest.ttl_ms)}`),
      definitions(pointFigures(report, nearest).map((text, i) => [POINT_HEADINGS[i], text])),
    ];
  });
  return chart;
}
