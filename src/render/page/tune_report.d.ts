/* The JSON report of `tune`, as far as the page reads it. */

interface Chances {
  beyond_data: boolean;
  risk_at_most?: number;
  corrupt_share: number | null;
  corrupt_ci95: [number, number];
}

interface CurvePoint extends Chances {
  ttl_ms: number;
  risk: number;
  sales: number;
  crash_stall_ms: number | null;
}

interface TuneReport extends AnyReport {
  ttl_ms: number | null;
  risk: number;
  supported: boolean;
  check: 'not-asked' | 'passed' | 'too-short' | 'unknown';
  headline: string;
  explanation: string[];
  work: {
    count: number | null;
    p50_ms: number | null;
    p99_ms: number | null;
    max_ms: number | null;
  };
  marks: Record<string, number | null>;
  curve: CurvePoint[];
  histogram: { from_ms: number; to_ms: number; share: number }[];
  sales_ttl_ms: number | null;
  sales_at_ttl: (Chances & {
    slower: number;
    has_lock: boolean;
    last_order_ms: number;
    wait_p99_ms: number | null;
    gave_up: number;
    unsold: number;
    overrun_share: number;
    sells_out: boolean;
  })[];
}
