/* What every kind of page has: its head, commands to copy, and how it ends. */
import { button, definitions, html, list, svg } from './dom.js';
import { WORDS, capital, counted, figure, percent, time } from './words.js';

/** @typedef {import('./dom.js').Child} Child */

const COPIED_MS = 1500;

/** @param {string} title @param {...(Child | Child[])} children */
export function card(title, ...children) {
  return html('section.card', html('h2', title), ...children);
}

/** @param {Verdict} verdict @param {string} text */
export function badge(verdict, text = WORDS.verdicts[verdict].title) {
  const { tone, sign } = WORDS.verdicts[verdict];
  return html(`span.badge.${tone}`, html('b', sign), text);
}

/**
 * The answer, at the top of the page.
 * @param {Tone} tone
 * @param {string} word
 * @param {string} headline
 * @param {...Child} more
 */
export function banner(tone, word, headline, ...more) {
  return html(
    `section.banner.${tone}`,
    html('p.answer', word),
    html('div', html('h2', headline), more),
  );
}

/**
 * It is never green when the report has no answer.
 * @param {AnyReport & {verdict: Verdict}} report
 * @param {string | null} cause
 */
export function verdictBanner({ verdict, no_answer: why }, cause) {
  const { tone, sign, title, meaning } = WORDS.verdicts[verdict];
  const details = cause && html('p.cause', cause);
  if (why && (verdict === 'safe' || verdict === 'inconclusive'))
    return banner('neutral', '? No answer', `${capital(why)}.`, details);
  const caveat = why && html('p.cause', `No answer: ${why}.`);
  return banner(tone, `${sign} ${title}`, meaning, details, caveat);
}

/**
 * @param {[unknown, string, ...Element[]][]} entries whether it is used, its name, and its picture
 */
export function legendOf(entries) {
  const used = entries.filter(([isUsed]) => isUsed);
  return html(
    'ul.legend',
    used.map(([, name, ...parts]) =>
      html('li', svg('svg', { viewBox: '0 0 24 16' }, parts), capital(name)),
    ),
  );
}

/** @param {string} purpose @param {string | null} text */
export function command(purpose, text) {
  if (!text) return html('div.command', html('p', purpose));
  const code = html(
    'code',
    text.split(/( +)/).map((word) => (word.trim() ? html('span', word) : word)),
  );
  const say = (/** @type {string} */ word) => {
    copy.textContent = word;
    setTimeout(() => (copy.textContent = 'Copy'), COPIED_MS);
  };
  const copy = button('copy', 'Copy', () => {
    getSelection()?.selectAllChildren(code); // Where the clipboard is out of reach, Ctrl-C will do.
    navigator.clipboard?.writeText(text).then(
      () => say('Copied'),
      () => say('Selected'),
    );
  });
  return html('div.command', html('p', purpose), html('div', code, copy));
}

/** The page follows the system's theme, unless this says otherwise: a projector is seldom dark. */
export function themeButton() {
  const { dataset } = document.documentElement;
  const system = matchMedia('(prefers-color-scheme: dark)');
  const choose = (/** @type {boolean} */ isDark) => (dataset.theme = isDark ? 'dark' : 'light');
  choose(system.matches);
  system.addEventListener('change', () => choose(system.matches));
  return button('theme', '◐', () => choose(dataset.theme !== 'dark'), 'Light or dark');
}

/**
 * A value as its option takes it: "530ms,443ms", or "kind=crash,hold=1; kind=evict,hold=2".
 * @param {unknown} value @returns {string}
 */
function asTyped(value) {
  if (Array.isArray(value)) return value.map(asTyped).join(isObject(value[0]) ? '; ' : ',');
  if (!isObject(value)) return String(value);
  return Object.entries(value)
    .map(([field, each]) => `${field}=${asTyped(each)}`)
    .join(',');
}

/** @param {unknown} value @returns {value is object} */
function isObject(value) {
  return typeof value === 'object' && value !== null;
}

/** @param {AnyReport} report @returns {[string, Child][]} */
function settings(report) {
  const { scenario } = report;
  /** @type {[string, Child][]} */
  const given = Object.entries(('given' in report && report.given) || {}).map(([key, value]) => [
    key.replaceAll('_', ' '),
    asTyped(value),
  ]);
  const isExpiring = !('lease_ms' in report) || report.lease_ms !== null;
  const text = (/** @type {string} */ key) => [scenario?.[key] ?? ''].flat().join(', ');
  const unless = (/** @type {string} */ key, /** @type {string} */ usual) =>
    text(key) !== usual && text(key);
  return [
    ['lock', text('lock')],
    ['ttl', isExpiring && report.command !== 'tune' && text('ttl')],
    ['renew', isExpiring && unless('renew', 'off')],
    ['update', text('update')],
    ['on lost lock', unless('on_lost_lock', 'ignore')],
    ['work', text('work')],
    ['products', unless('products', '1')],
    ['segments', unless('segments', '1')],
    ['cart', unless('cart', '1')],
    ['quantity', unless('quantity', '1')],
    ['dedupe', unless('dedupe', 'none')],
    ['unpaid', Number(text('unpaid')) > 0 && percent(Number(text('unpaid')))],
    ...given.filter(([key]) => key !== 'seed'),
    ['engine', report.command !== 'audit' && report.engine],
    ['seed', report.command !== 'audit' && String(report.seed ?? '')],
  ];
}

/** @param {Scenario} scenario */
function stockWords({ stock, product, products }) {
  return Number(products) > 1
    ? `${counted(Number(products), 'product')}, ${figure(stock)} of each`
    : `${figure(stock)} × ${product}`;
}

/**
 * @param {AnyReport} report
 * @param {string} [title] if the report has no scenario to name it
 * @param {Child} [control] stands beside the theme's button
 */
export function pageHead(report, title = '', control = null) {
  const { scenario } = report;
  const sale = scenario && `${stockWords(scenario)}, ${counted(scenario.buyers, 'buyer')}`;
  const heading = scenario?.title || sale || title;
  document.title = `${heading} · flashlock ${report.command}`;
  return html(
    'header',
    html(
      'div.title',
      html('h1', heading),
      html('span.brand', `flashlock ${report.command}`),
      control,
      themeButton(),
    ),
    definitions([['sale', scenario?.title && sale], ...settings(report)], 'dl.settings'),
    report.cut_short && html('p.notice', `Stopped early: ${report.cut_short}`),
  );
}

/** What an exit code says of the expectations. @param {number} exitCode */
export function checkBadge(exitCode) {
  if (exitCode === 0) return badge('safe', 'Met');
  return exitCode === 1 ? badge('corrupt', 'Not met') : badge('inconclusive', 'No answer');
}

/** @param {Check[]} checks @param {boolean} isUnanswered so a check that passed proves nothing */
export function checkList(checks, isUnanswered) {
  const say = (/** @type {Check} */ { passed, expected, found }) =>
    html(
      'li',
      checkBadge(passed ? (isUnanswered ? 3 : 0) : 1),
      ` Expected ${expected}; found ${found}`,
    );
  return html('ul.checks', checks.map(say));
}

/** The text of a scenario's file, with a line for each key. @param {Scenario} scenario */
export function scenarioFile(scenario) {
  const lines = Object.entries(scenario).map(
    ([key, value]) => `  ${JSON.stringify(key)}: ${JSON.stringify(value)}`,
  );
  return `{\n${lines.join(',\n')}\n}\n`;
}

/** @param {WorkFile} file */
function workFileWords({ name, format, metric, unit, count, p50_ms, p99_ms, max_ms }) {
  const how = [format, metric, unit && `in ${unit}`].filter(Boolean).join(', ');
  const [p50, p99, max] = [p50_ms, p99_ms, max_ms].map((ms) =>
    ms === null ? 'above the last bucket' : time(ms),
  );
  const times = count === null ? 'count unknown' : counted(count, 'time');
  const source = name === '-' ? 'standard input' : name;
  return `Work came from ${source} (${how}): ${times}, p50 ${p50}, p99 ${p99}, max ${max}.`;
}

/** @param {AnyReport} report */
export function pageEnd(report) {
  const { scenario, work_file: file } = report;
  const notes = report.notes.map(capital);
  if (file) notes.push(workFileWords(file), ...file.notes);
  const commands = report.advice.map((advice) => command(advice.text, advice.command));
  if (report.repeat) commands.push(command('Run this again', report.repeat));
  const about = [
    scenario?.about && html('p', scenario.about),
    report.checks?.length
      ? checkList(report.checks, Boolean(report.cut_short) || report.exit_code === 3)
      : null,
    notes.length > 0 && list('ul.notes', notes),
    scenario &&
      html('details', html('summary', 'The whole scenario'), html('pre', scenarioFile(scenario))),
  ];
  return [
    commands.length > 0 && card('What to try next', commands),
    about.some(Boolean) && card('About this run', about),
    html('footer', `From a report of flashlock ${report.flashlock}.`),
  ];
}
