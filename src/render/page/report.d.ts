/* The JSON report, as far as the page reads it. src/result/ writes it. Times are in ms. */

type Verdict = 'safe' | 'inconclusive' | 'at-risk' | 'stuck' | 'corrupt';
type Tone = 'good' | 'neutral' | 'warning' | 'stuck' | 'bad';

interface Scenario {
  title?: string;
  about?: string;
  product: string;
  stock: number;
  buyers: number;
  lock: string;
  update: string;
  faults?: { kind: string; hold?: number; at?: string; nodes?: number }[];
  [key: string]: unknown;
}

interface WorkFile {
  name: string;
  format: string;
  metric: string | null;
  unit: string | null;
  count: number;
  p50_ms: number | null;
  p99_ms: number | null;
  max_ms: number | null;
  notes: string[];
}

interface Check {
  expected: string;
  found: string;
  passed: boolean;
}

/** Not `Report`, which the DOM has taken. */
interface AnyReport {
  flashlock: string;
  command: string;
  engine: string;
  seed: number;
  cut_short: string | null;
  repeat: string | null;
  scenario: Scenario | null;
  work_file?: WorkFile;
  notes: string[];
  advice: { text: string; command: string | null }[];
  checks?: Check[];
}

interface Hold {
  n: number;
  buyer: number;
  ending:
    | 'unfinished'
    | 'ordered'
    | 'sold-out'
    | 'rejected'
    | 'withheld'
    | 'cancelled'
    | 'crashed'
    | 'unheard'
    | 'rolled-back';
  stock_read: number | null;
  item: number | null;
  cancelled_item?: number;
  requested_ms: number | null;
  acquired_ms: number;
  read_ms: number | null;
  work_ms: number | null;
  lease_end_ms: number | null;
  finished_ms: number | null;
  released_ms: number | null;
  lost_ms: number | null;
  overran: boolean;
  overlapped: boolean;
  release: 'none' | 'ok' | 'lost' | 'foreign' | 'error';
  oversold: boolean;
  duplicate_of: number | null;
}

interface OfHold {
  at_ms: number;
  hold: number;
}
interface StockChange extends OfHold {
  stock: number;
}
interface Renewal extends OfHold {
  renewed: boolean;
}
interface Strike extends OfHold {
  kind: string;
  place: string;
  length_ms: number | null;
}

interface Finding {
  kind: string;
  at_ms: number;
  holds: number[];
  text: string;
}

interface SaleReport extends AnyReport {
  scenario: Scenario;
  verdict: Verdict;
  cause: string | null;
  lease_ms: number | null;
  /** A user's own lock was asked for that lease, and may not keep to it. */
  lease_is_assumed?: boolean;
  /** Among whom the lock allows one holder at a time. */
  lock_scope: 'none' | 'host' | 'all';
  totals: Record<string, number | null> & { duration_ms: number; orders: number };
  timing: Record<string, Record<string, number>>;
  findings: Finding[];
  findings_omitted: number;
  holds: Hold[];
  holds_omitted: number;
  strikes: Strike[];
  stock_changes: StockChange[];
  renewals: Renewal[];
}

interface Spread {
  mean: number;
  max: number;
  share: number;
  share_ci95: [number, number];
  bins?: { from: number; to: number; sales: number }[];
}

interface Summary {
  verdict: Verdict;
  runs: number;
  runs_cut_short: number;
  runs_jammed: number;
  verdicts: Record<Verdict, number>;
  worst_seed: number;
  summary: Record<string, Spread>;
  replay: string | null;
  checks?: Check[];
}

interface ManyReport extends AnyReport, Summary {}

interface RowName {
  scenario: string;
  vary: Record<string, string> | null;
}
type Row = RowName & (Summary | { skipped: string });

interface CompareReport extends AnyReport {
  grid: boolean;
  rows: Row[];
}

interface HuntReport extends AnyReport {
  found: false;
  sales_tried: number;
  hazards: string[];
  searched: Scenario;
}

interface FoundReport extends SaleReport {
  found: true;
  sales_tried: number;
  blame: 'lock' | 'update' | 'expectation';
  steps: string[];
}
