/* The page of one sale. */
import { clockOf } from './clock.js';
import { button, fill, html, list, set } from './dom.js';
import { banner, card, pageEnd, pageHead, verdictBanner } from './parts.js';
import { SaleView } from './sale_view.js';
import {
  VERDICT_NAMES,
  WORDS,
  capital,
  counted,
  listed,
  measureClass,
  measureTitle,
  measureWords,
} from './words.js';

/** With this at the end of its address, the page hides the verdict. */
const VOTE_FRAGMENT = '#vote';

/** @param {SaleReport} report */
function totalTiles({ totals, timing }) {
  const waits = timing?.wait_ms;
  const values = {
    ...totals,
    ...(waits && { 'wait_ms.p50': waits.p50, 'wait_ms.p99': waits.p99 }),
  };
  const tiles = Object.entries(values)
    .filter(([name, value]) => name !== 'units_sold' || value !== totals.orders)
    .filter(([name, value]) => name !== 'returned_orders' || value !== 0)
    .filter(([name, value]) => value !== 0 || (WORDS.measures[name]?.tone ?? 'bad') === 'bad')
    .map(([name, value]) => {
      const words = value === null ? 'not known' : measureWords(name, value);
      const tile = html(
        `div${measureClass(name, value)}${words.length > 9 ? '.wide' : ''}`,
        html('dt', measureTitle(name)),
        html('dd', words),
      );
      return set(tile, { title: WORDS.measures[name]?.meaning ?? '' });
    });
  return html('dl.tiles', tiles);
}

/** @param {SaleReport} report @param {(finding: Finding) => void} goTo */
export function findingList(report, goTo) {
  const { findings, findings_omitted: omitted } = report;
  const clock = clockOf(report);
  const item = (/** @type {Finding} */ finding) => {
    const { title, tone, meaning } = WORDS.findings[finding.kind];
    const lines = finding.lines?.length ? ` Lines: ${finding.lines.join(', ')}.` : '';
    const where = [finding.key, ...(finding.clients ?? [])].filter(Boolean).join(', ');
    const words = [
      html('span.when', clock.moment(finding.at_ms)),
      set(html(`span.kind.${tone}`, title), { title: meaning }),
      html('span', `${capital(finding.text)}.${lines}${where && ` (${where})`}`),
    ];
    return button('finding', words, () => goTo(finding));
  };
  return card(
    counted(findings.length, 'finding'),
    omitted > 0 && html('p.notice', `The report leaves out ${counted(omitted, 'more finding')}.`),
    list('ol.findings', findings.map(item)),
  );
}

/**
 * Asks a class to predict the verdict. It names the faults, which the answer depends on.
 * @param {SaleReport} report
 * @param {() => void} showAnswer
 */
export function voteBanner({ scenario }, showAnswer) {
  const faults = (scenario?.faults ?? []).map(({ kind, ...rest }) => {
    const details = Object.entries(rest).map(([key, value]) => `${key} ${value}`);
    return details.length ? `${kind} (${details.join(', ')})` : String(kind);
  });
  const choices = VERDICT_NAMES.filter((verdict) => verdict !== 'inconclusive')
    .reverse()
    .map((verdict) => WORDS.verdicts[verdict])
    .map(({ title, meaning }) => html('span', html('strong', `${title}: `), `${meaning}.`));
  return banner(
    'neutral',
    'Vote',
    `How will this sale end? ${faults.length ? `Faults: ${listed(faults)}.` : 'It has no faults.'}`,
    list('ul.choices', choices),
    button('forward.show-answer', 'Show the answer', showAnswer),
  );
}

/**
 * The sale's view, which also takes the keys pressed anywhere else on the page.
 * @param {SaleReport} report
 */
export function mainView(report) {
  const view = new SaleView(report);
  addEventListener('keydown', (event) => {
    if (!event.composedPath().includes(view.element)) view.pressKey(event);
  });
  return view;
}

/** The timeline, and then the findings and totals. @param {SaleReport} report */
export function saleSections(report, view = mainView(report)) {
  return [
    view.element,
    report.findings.length > 0 && findingList(report, (finding) => view.showFinding(finding)),
    card('Totals', totalTiles(report)),
  ];
}

/** @param {SaleReport} report */
export function salePage(report) {
  const view = mainView(report);
  const [above, below] = [html('div.sections'), html('div.sections')];
  const [, ...results] = [...saleSections(report, view), ...pageEnd(report)];
  const { scenario } = report;
  const draw = () => {
    const isVoting = location.hash === VOTE_FRAGMENT;
    const hide = button('hide-answer', 'Hide the answer', () => go(VOTE_FRAGMENT));
    // A lesson's title gives its answer away.
    const untitled = {
      ...report,
      cut_short: null,
      scenario: scenario && { ...scenario, title: '' },
    };
    fill(above, [
      pageHead(isVoting ? untitled : report, 'Locks', !isVoting && scenario && hide),
      isVoting ? voteBanner(report, () => go('')) : verdictBanner(report, report.cause),
    ]);
    fill(below, isVoting ? [] : results);
    view.hideFuture(isVoting);
  };
  const go = (/** @type {string} */ fragment) => {
    history.replaceState(null, '', fragment || location.href.replace(/#.*/, ''));
    draw();
  };
  addEventListener('hashchange', draw);
  draw();
  return [above, view.element, below];
}
