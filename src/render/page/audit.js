/* The page of an audit: the verdict, each family of locks, and the holds on the timeline. */
import { html, set, table } from './dom.js';
import { banner, card, pageEnd, pageHead, verdictBanner } from './parts.js';
import { findingList, mainView } from './sale.js';
import { WORDS, capital, counted, figure, time } from './words.js';

/** @param {AuditReport} report */
function auditBanner(report) {
  const { tone, sign, title } = WORDS.verdicts[report.verdict];
  if (report.no_answer) return verdictBanner(report, null);
  const cause = report.cause && html('p.cause', report.cause);
  return banner(tone, `${sign} ${title}`, WORDS.audit_verdicts[report.verdict], cause);
}

/** @param {AuditedLock} lock */
function leaseMargin({ least_left_ms: left, longest_overrun_ms: over }) {
  if (over) return `${time(over)} over`;
  return left === null ? '–' : `${time(left)} left`;
}

/** @param {AuditReport} report */
function lockTables({ locks, totals }) {
  const names = Object.keys(WORDS.audit_totals).filter((name) => name in totals);
  const headings = names.map((name) => {
    const { title, meaning } = WORDS.audit_totals[name];
    return set(html('span', capital(title)), { title: meaning });
  });
  const counts = locks.map((lock) => [
    lock.name,
    figure(lock.keys),
    ...names.map((name) => figure(lock.totals[name])),
  ]);
  const times = locks.map((lock) => {
    const { hold_ms: hold, wait_ms: wait } = lock.timing;
    const [p50, p99, max, waited] = [hold.p50, hold.p99, hold.max, wait.p99].map((ms) =>
      ms === null ? '–' : time(ms),
    );
    const ttl = lock.ttl_ms === null ? 'none' : time(lock.ttl_ms);
    return [lock.name, ttl, p50, p99, max, leaseMargin(lock), waited];
  });
  return card(
    counted(locks.length, 'lock'),
    table(['Lock', 'Keys', ...headings], counts),
    table(['Lock', 'TTL', 'Hold p50', 'Hold p99', 'Hold max', 'Lease, worst', 'Wait p99'], times),
  );
}

/** @param {AuditReport} report */
function clientTable({ clients }) {
  const rows = clients.map((address, i) => [`Buyer ${i + 1}`, address]);
  const title = `The buyers are ${counted(clients.length, 'connection')}`;
  return card('Clients', html('details', html('summary', title), table(['', 'Address'], rows)));
}

/** @param {AuditReport} report */
function candidateTable({ candidates }) {
  return card(
    'Set with NX, but not released as locks are',
    html('p', 'If any is a lock, name it with --lock-key.'),
    table(
      ['Keys', 'How many'],
      candidates.map(({ name, keys }) => [name, figure(keys)]),
    ),
  );
}

/** @param {AuditReport} report */
export function auditPage(report) {
  const view = report.holds.length > 0 ? mainView(report) : null;
  return [
    pageHead(report, `The locks of ${report.source}`),
    auditBanner(report),
    report.locks.length > 0 && lockTables(report),
    view?.element,
    report.findings.length > 0 && findingList(report, (finding) => view?.showFinding(finding)),
    report.clients.length > 0 && clientTable(report),
    report.candidates.length > 0 && candidateTable(report),
    ...pageEnd(report),
  ];
}
