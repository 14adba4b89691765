/* The JSON report, as far as the page reads it. src/result/ writes it. Times are in ms. */

type Verdict = 'safe' | 'inconclusive' | 'at-risk' | 'stuck' | 'corrupt';
type Tone = 'good' | 'neutral' | 'warning' | 'stuck' | 'bad';

interface Term {
  title: string;
  tone: Tone;
  meaning: string;
}

/** The tables of src/result/words.c, each in the order in which it is shown. */
interface Words {
  verdicts: Record<Verdict, Term & { sign: string }>;
  findings: Record<string, Term>;
  spans: Record<SpanKind, Term>;
  measures: Record<string, { title: string; tone?: Tone; meaning: string; is_time: boolean }>;
  state: Record<Role | 'stock', { title: string }>;
}

interface Scenario {
  title?: string;
  about?: string;
  product: string;
  stock: number;
  buyers: number;
  lock: string;
  update: string;
  faults?: Record<string, string | number>[];
  [key: string]: unknown;
}

interface WorkFile {
  name: string;
  format: string;
  metric: string | null;
  unit: string | null;
  count: number | null;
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
  seed: number | null;
  exit_code: number;
  cut_short: string | null;
  no_answer: string | null;
  repeat: string | null;
  scenario: Scenario | null;
  work_file?: WorkFile;
  notes: string[];
  advice: { text: string; command: string | null }[];
  checks?: Check[];
}

type SpanKind = 'waiting' | 'lease' | 'held' | 'lapsed' | 'taken' | 'unlocked' | 'left' | 'overlap';

interface Hold {
  n: number;
  buyer: number | null;
  /** The lock's name, where there are several. */
  key?: string;
  ending: string;
  outcome: string;
  token_rank?: number;
  stock_read: number | null;
  acquired_ms: number;
  read_ms: number | null;
  work_ms: number | null;
  finished_ms: number | null;
  released_ms: number | null;
  release: string;
  oversold: boolean;
  duplicate_of: number | null;
  /** In the order of drawing. */
  spans: [SpanKind, number, number][];
}

type Role = 'holders' | 'believers' | 'working' | 'frozen';

/** How things stand after a step. A long list of holds is cut, and the rest are counted. */
type State = { [role in Role]?: number[] } & { [role in Role as `${role}_more`]?: number } & {
  in_doubt?: boolean;
  stock: number | null;
  orders: number;
  troubles?: string[];
};

interface Step {
  at_ms: number;
  hold: number | null;
  other?: number;
  key?: string;
  line?: number;
  kind: string;
  tone?: Tone;
  text: string;
  state: State;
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
  step: number;
  lines?: number[];
  key?: string;
  clients?: string[];
}

interface SaleReport extends AnyReport {
  /** The Unix time of the sale's time 0, if its times are to be shown by the clock. */
  epoch_ms?: number;
  steps: Step[];
  verdict: Verdict;
  cause: string | null;
  lease_ms: number | null;
  /** Among whom the lock allows one holder at a time. */
  lock_scope: 'none' | 'host' | 'all';
  totals: Record<string, number | null> & { duration_ms: number; orders: number };
  timing?: Record<string, Record<string, number>>;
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
interface RanRow extends RowName, Summary {
  /** What the row's checks come to. */
  exit_code?: number;
  sold_out: boolean;
  no_answer?: string;
  /** Only a row that was searched has these. */
  complete?: boolean;
  schedules_tried?: number;
}
type Row = RanRow | (RowName & { skipped: string; unreached?: boolean });

interface CompareReport extends AnyReport {
  grid: boolean;
  given: Record<string, unknown> | null;
  hazards?: Record<string, string>;
  shop?: { file: string };
  worst_sale?: SaleReport;
  rows: Row[];
}

interface Search {
  sales_tried: number;
  schedules_tried?: number;
  complete?: boolean;
  bounds?: Record<string, number> | null;
  hazards: string[];
  searched: Scenario;
}

interface HuntReport extends AnyReport, Search {
  found: false;
}

interface FoundReport extends Omit<SaleReport, 'steps'>, Search {
  found: true;
  scenario: Scenario;
  saved_as: string | null;
  blame: 'lock' | 'update' | 'expectation';
  steps: string[];
  events: Step[];
}
