/* What the lab's page asks, and what src/lab/ answers. Times are in ms. */

interface Setup {
  /** The names under each topic. */
  lessons: Record<string, string[]>;
  knobs: Record<string, { help: string; choices?: string[] }>;
  faults: Record<string, { effect: string; takes_place: boolean; needs: string[] }>;
  hazards: string[];
}

interface Question {
  /** Without it, the scenario of the command line. */
  lesson?: string;
  keys: Record<string, string>;
  /** Without it, the lesson's own. */
  faults?: string[];
  hazards?: string;
  moves?: number[];
}

interface Refusal {
  error: string;
  field?: string;
}

interface Offer {
  /** 0 for nobody. */
  buyer: number;
  text: string;
  wait_ms: number;
  at_ms: number;
  is_late: boolean;
  is_fault: boolean;
}

interface Turn extends Offer {
  commands: { buyer: number; request: string; reply?: string }[];
}

interface BuyerView {
  doing: string;
  believes: boolean;
  token?: string;
  stock_read?: number;
}

interface Position {
  now_ms: number;
  orders: number;
  buyers: BuyerView[];
  keys: { name: string; value: string; node?: number; left_ms?: number }[];
  offers: Offer[];
}

/** It has a position while the game goes on, and a report once it is over. */
interface Board {
  scenario: Scenario;
  stock: number;
  turns: Turn[];
  position?: Position;
  report?: SaleReport;
}

interface SearchResult {
  result: 'found' | 'impossible' | 'unknown';
  /** It is impossible after the moves made, and may not be from the start. */
  is_too_late?: boolean;
  tried: number;
  bounds: string;
  move?: number;
  report?: SaleReport;
}

interface Answers {
  sale: SaleReport;
  shares: ManyReport;
  page: { html: string };
  play: Board;
  hint: SearchResult;
  attack: SearchResult;
}

/** All that the page's address keeps. */
interface LabState {
  mode: string;
  sale: Question;
  pinned?: Question;
  isVoting: boolean;
  hazards: string[];
  players: string;
  items: string;
  challenge: number;
  /** The keys that the user chose, to make a sale safe. */
  defence: Record<string, string>;
  moves: number[];
}

/** One of the ways to use the lab. */
interface Mode {
  element: HTMLElement;
  dispose(): void;
}
