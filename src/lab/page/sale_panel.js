/* One sale that follows a question: its verdict, the share of such sales that go wrong, its timeline. */
import { fill, html, set } from '../../render/page/dom.js';
import { verdictShares } from '../../render/page/many.js';
import { verdictBanner } from '../../render/page/parts.js';
import { voteBanner } from '../../render/page/sale.js';
import { SaleView } from '../../render/page/sale_view.js';
import { capital, counted } from '../../render/page/words.js';
import { Follower } from './server.js';

export const LANE_REMS = 13;

/** @param {ManyReport | Refusal} many */
function sharesOf(many) {
  if ('error' in many) return [html('p.notice', `Many such sales: ${many.error}.`)];
  const doubt = many.no_answer ?? many.cut_short;
  return [
    html('h2', `In ${counted(many.runs, 'such sale')}`),
    verdictShares(many),
    doubt && html('p.notice', `No answer: ${doubt}.`),
  ];
}

export class SalePanel {
  /** @type {SaleReport | null} */
  report = null;
  /** @type {SaleView | null} */
  view = null;
  isHidden = false;

  verdict = set(html('div.verdict'), { 'aria-live': 'polite' });
  shares = html('section.card.many');
  stage = html('div');
  /** It comes after the lanes, which would jump whenever its length changed. */
  cause = html('div.sections');
  element = html(
    'div.sections.sale',
    html('div.results', this.verdict, this.shares),
    this.stage,
    this.cause,
  );

  /**
   * @param {(answer: SaleReport | Refusal) => void} answered
   * @param {() => void} showAnswer
   * @param {(hold: Hold, at: number) => void} [onPick]
   */
  constructor(answered, showAnswer, onPick) {
    this.showAnswer = showAnswer;
    this.onPick = onPick;
    this.one = new Follower('sale', this.verdict, (answer) => {
      this.element.classList.toggle('stale', 'error' in answer);
      if (!('error' in answer)) this.show(answer);
      answered(answer);
    });
    this.many = new Follower('shares', this.shares, (many) => fill(this.shares, sharesOf(many)));
  }

  /** @param {Question} question */
  ask(question) {
    this.one.ask(question);
    this.many.ask(question);
  }

  /** @param {SaleReport} report */
  show(report) {
    this.report = report;
    if (this.view) this.view.show(report);
    else this.view = new SaleView(report, { laneRems: LANE_REMS, onPick: this.onPick });
    if (!this.view.element.isConnected) this.stage.append(this.view.element);
    this.hide(this.isHidden);
  }

  /** @param {boolean} isHidden so that a class can vote */
  hide(isHidden) {
    const { report, view } = this;
    this.isHidden = this.shares.hidden = isHidden;
    if (!report || !view) return;
    if (view.isFutureHidden !== isHidden) view.hideFuture(isHidden);
    const { cause, cut_short: why } = report;
    const words = [cause && html('p.cause', cause), why && html('p.notice', `${capital(why)}.`)];
    fill(this.verdict, [
      isHidden ? voteBanner(report, this.showAnswer) : verdictBanner(report, null),
    ]);
    fill(this.cause, [!isHidden && words.some(Boolean) && html('section.card', words)]);
  }

  dispose() {
    this.one.forget();
    this.many.forget();
    this.view?.dispose();
  }
}
