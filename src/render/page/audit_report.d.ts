/* The JSON report of `audit`, as far as the page reads it. */

interface AuditedLock {
  name: string;
  keys: number;
  ttl_ms: number | null;
  least_left_ms: number | null;
  longest_overrun_ms: number;
  totals: Record<string, number>;
  timing: Record<'hold_ms' | 'wait_ms', Record<'p50' | 'p99' | 'max', number | null>>;
}

interface AuditReport extends SaleReport {
  source: string;
  locks: AuditedLock[];
  candidates: { name: string; keys: number }[];
  /** The address of each buyer. */
  clients: string[];
}

interface Words {
  audit_totals: Record<string, Term>;
  audit_verdicts: Record<Verdict, string>;
}
