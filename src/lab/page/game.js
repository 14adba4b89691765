/* A game that the user plays against a lock, with undo and hints. */
import { button, fill, html, set } from '../../render/page/dom.js';
import { banner, verdictBanner } from '../../render/page/parts.js';
import { SaleView } from '../../render/page/sale_view.js';
import { counted } from '../../render/page/words.js';
import { saveAddress } from './address.js';
import { takeAway } from './controls.js';
import { buyerCards, offerWords, serverCard, turnList } from './position.js';
import { LANE_REMS } from './sale_panel.js';
import { Follower } from './server.js';

const LET_GO = -1;

/** What a search that found nothing has shown. @param {SearchResult} search @param {string} claim */
export function nothingFound({ result, tried, bounds }, claim) {
  const count = counted(tried, 'schedule');
  if (result === 'impossible')
    return banner(
      'good',
      '✓ Safe',
      claim,
      html('p', `The search tried all ${count} with ${bounds}.`),
    );
  const why = `The search found nothing in ${count}, but it is not complete, so this proves nothing.`;
  return banner('neutral', '? No answer', why);
}

/** A finished sale, with its timeline and its command. */
export class Ending {
  /** @type {SaleView | null} */
  view = null;
  element = html('div.sections');

  /** @param {SaleReport} [report] */
  show(report) {
    this.view?.dispose();
    this.view = report ? new SaleView(report, { laneRems: LANE_REMS }) : null;
    fill(
      this.element,
      report ? [verdictBanner(report, report.cause), this.view?.element, takeAway(report)] : [],
    );
  }
}

export class Game {
  /** @type {Board | null} */
  board = null;
  /** The buyer of the last move, whose next move gets the keyboard; or null to leave it. @type {number | null} */
  mover = null;
  ending = new Ending();
  advice = set(html('div.advice'), { role: 'status' });
  table = html('div.sections.table');

  /**
   * @param {LabState} state @param {() => Question} question which has no moves
   * @param {(answer: Board | Refusal) => void} answered @param {boolean} isChallenge
   */
  constructor(state, question, answered, isChallenge) {
    this.state = state;
    this.question = () => ({ ...question(), moves: state.moves });
    this.isChallenge = isChallenge;
    this.plays = new Follower('play', this.table, (answer) => {
      this.table.classList.toggle('stale', 'error' in answer);
      if (!('error' in answer)) this.show(answer);
      answered(answer);
    });
    this.hints = new Follower('hint', this.advice, (hint) => this.showHint(hint));
    this.undo = button('undo', 'Undo', () => this.go(state.moves.slice(0, -1)));
    this.hint = button('hint', 'Hint', () => this.askHint());
    this.letGo = button('let-go', 'Let the sale run', () => this.move(LET_GO));
    const restart = button('restart', 'Start again', () => this.go([]));
    const bar = html('div.row.moves', this.undo, restart, this.hint, this.letGo);
    this.element = html('div.sections.game', bar, this.advice, this.ending.element, this.table);
  }

  /** @param {number[]} moves */
  go(moves) {
    this.state.moves = moves;
    saveAddress(this.state);
    this.hints.forget();
    fill(this.advice, []);
    this.plays.ask(this.question());
  }

  /** A move means something only on the board that offered it. @param {number} move */
  move(move) {
    const { board, state, table } = this;
    if (!board?.position || table.matches('[aria-busy], .stale')) return;
    this.mover = board.position.offers[move]?.buyer ?? 0;
    this.go([...state.moves, move]);
  }

  /** @param {Board} board */
  show(board) {
    const { position, report, turns } = (this.board = board);
    const move = (/** @type {number} */ index) => this.move(index);
    fill(this.table, [
      position && buyerCards(position, move),
      html('div.pair', position && serverCard(position, move), turnList(turns)),
    ]);
    this.ending.show(report);
    if (report && this.isChallenge) fill(this.advice, [this.score(board.stock, report)]);
    this.hint.hidden = !position;
    this.letGo.hidden = !position || this.isChallenge;
    this.letGo.classList.remove('hinted');
    if (this.mover !== null)
      (this.find(`[data-buyer="${this.mover}"]`) ?? this.find('.offer') ?? this.undo).focus();
    this.mover = null;
  }

  /** @param {string} selector @returns {HTMLElement | null} */
  find(selector) {
    return this.table.querySelector(selector);
  }

  /** @param {number} stock @param {SaleReport} report */
  score(stock, { totals }) {
    const sold = `You sold ${totals.orders} of ${stock}.`;
    return totals.oversold
      ? banner('good', '✓ Solved', sold)
      : banner(
          'neutral',
          'Not solved',
          `${sold} Undo some moves, or start again and ask for a hint.`,
        );
  }

  askHint() {
    fill(this.advice, [html('p.notice', 'Searching…')]);
    this.hints.ask(this.question());
  }

  /** @param {SearchResult | Refusal} hint */
  showHint(hint) {
    if ('error' in hint) return fill(this.advice, [html('p.problem', hint.error)]);
    if (hint.is_too_late)
      return fill(this.advice, [html('p.notice', 'From here, no moves can oversell. Undo some.')]);
    const claim = 'It cannot be done: no moves can oversell.';
    if (hint.move === undefined) return fill(this.advice, [nothingFound(hint, claim)]);
    const offer = this.board?.position?.offers[hint.move];
    const words = offer ? offerWords(offer) : 'Let the sale run';
    const target = this.find(`[data-move="${hint.move}"]`) ?? this.letGo;
    target.hidden = false;
    target.classList.add('hinted');
    target.focus();
    return fill(this.advice, [html('p.notice', `To oversell, play this next. ${words}.`)]);
  }

  dispose() {
    this.plays.forget();
    this.hints.forget();
    this.ending.show();
  }
}
