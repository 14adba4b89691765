/* The page of `hunt`: the sale that it found and its story, or what it tried without a find. */
import { definitions, html, list, set } from './dom.js';
import { banner, card, command, pageEnd, pageHead, scenarioFile } from './parts.js';
import { saleSections } from './sale.js';
import { WORDS, capital, counted, figure, listed, moment } from './words.js';

const FOUND_FILE = 'found.json';

/** "1,200 schedules and 30 random sales" @param {Search} search */
function triedWords({ schedules_tried: schedules = 0, sales_tried: all }) {
  if (!schedules) return counted(all, 'sale');
  const random = all > schedules ? ` and ${counted(all - schedules, 'random sale')}` : '';
  return counted(schedules, 'schedule') + random;
}

/** @param {FoundReport} report */
function findBanner(report) {
  const { blame, verdict } = report;
  const { tone, sign, title } = WORDS.verdicts[verdict];
  const what = {
    lock: verdict === 'stuck' ? 'the lock gets stuck' : 'the lock does not protect the stock',
    update: 'a corrupt sale, caused by the update and not by the lock',
    expectation: 'a sale that fails --expect',
  }[blame];
  const story = list('ol.story', report.steps);
  const headline = `Found after ${triedWords(report)}: ${what}`;
  return blame === 'expectation'
    ? banner('bad', '✕ Found', headline, story)
    : banner(tone, `${sign} ${title}`, headline, story);
}

/**
 * The reader does not have the file that the hunt saved, so the page offers it, and the commands
 * name that copy.
 * @param {FoundReport} report
 */
function replayCard({ scenario, saved_as: path, advice }) {
  const file = `data:application/json,${encodeURIComponent(scenarioFile(scenario))}`;
  const link = set(html('a.download', `Save ${FOUND_FILE}`), { href: file, download: FOUND_FILE });
  const replays = advice.flatMap(({ text, command: words }) =>
    path && words?.includes(path) ? command(text, words.replace(path, FOUND_FILE)) : [],
  );
  return card(
    'Replay this sale',
    html('p', link, ' first. It is the scenario of this sale.'),
    replays.length ? replays : command('Replay it', `flashlock run ${FOUND_FILE} --engine virtual`),
  );
}

/** @param {FoundReport} report */
function findPage(report) {
  const { saved_as: path, events, scenario } = report;
  const advice = report.advice.filter((each) => !path || !each.command?.includes(path));
  const sale = { ...report, steps: events, advice, seed: Number(scenario.seed) };
  return [
    pageHead(sale),
    findBanner(report),
    ...saleSections(sale),
    replayCard(report),
    ...pageEnd(sale),
  ];
}

/** @param {HuntReport} report */
function noFindBanner(report) {
  const { bounds, complete, hazards } = report;
  const tried = triedWords(report);
  if (report.cut_short)
    return banner('warning', '? No answer', `The hunt stopped early, after ${tried}`);
  if (report.no_answer) return banner('warning', '? No answer', `${capital(report.no_answer)}.`);
  /** @type {[string, string][]} */
  const limits = Object.entries(bounds ?? {}).map(([name, limit]) =>
    name.endsWith('_ms') ? [name.slice(0, -3), moment(limit)] : [name, figure(limit)],
  );
  const meaning = complete
    ? 'It tried every schedule within these limits, on a model of Redis. A larger sale may still fail.'
    : 'It did not try every schedule, so this is no proof that the lock is safe.';
  return banner(
    complete ? 'good' : 'neutral',
    'Nothing found',
    `The hunt tried ${tried}, and none failed`,
    html('p.cause', meaning),
    limits.length > 0 && html('p', 'The limits of the search:'),
    definitions(limits, 'dl.settings'),
    html('p', `Hazards ${complete ? 'tried' : 'allowed'}: ${listed(hazards) || 'none'}.`),
  );
}

/** @param {HuntReport | FoundReport} report */
export function huntPage(report) {
  if (report.found) return findPage(report);
  const search = { ...report, scenario: report.searched };
  return [pageHead(search), noFindBanner(report), ...pageEnd(search)];
}
