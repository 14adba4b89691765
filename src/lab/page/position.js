/* Draws how a game stands: the buyers with their moves, the servers' keys, and the turns so far. */
import { button, html, list, set, table } from '../../render/page/dom.js';
import { card } from '../../render/page/parts.js';
import { capital, counted, time } from '../../render/page/words.js';

/** @param {Offer} offer */
function whenWords({ wait_ms: wait, is_late: isLate }) {
  if (isLate) return ' at the last moment';
  return wait ? ` in ${time(wait)}` : '';
}

/** @param {Offer} offer */
export function offerWords(offer) {
  return `${offer.buyer ? `Buyer ${offer.buyer}: ` : ''}${offer.text}${whenWords(offer)}`;
}

/** @param {Position} position @param {number} buyer @param {(move: number) => void} move */
function offersOf({ offers }, buyer, move) {
  const buttons = offers.map(
    (offer, index) =>
      offer.buyer === buyer &&
      set(
        button(
          offer.is_fault ? 'offer.fault' : 'offer',
          [offer.text, html('small', whenWords(offer))],
          () => move(index),
        ),
        { 'data-move': index, 'data-buyer': buyer, 'aria-label': offerWords(offer) },
      ),
  );
  return html('div.offers', buttons);
}

/** @param {BuyerView} buyer */
function beliefs({ believes, token, stock_read: read }) {
  const facts = [
    believes && html('strong', 'Believes that it has the lock'),
    read !== undefined && `Read a stock of ${read}`,
    token && `Has the token ${token}`,
  ];
  return list('ul.beliefs', facts.filter(Boolean));
}

/** @param {Position} position @param {(move: number) => void} move */
export function buyerCards(position, move) {
  const cards = position.buyers.map((buyer, i) =>
    html(
      buyer.believes ? 'section.card.buyer.believes' : 'section.card.buyer',
      html('h2', `Buyer ${i + 1} `, html('span.doing', buyer.doing)),
      beliefs(buyer),
      offersOf(position, i + 1, move),
    ),
  );
  return html('div.buyers-row', cards);
}

/** @param {Position} position @param {(move: number) => void} move */
export function serverCard(position, move) {
  const rows = position.keys.map(({ name, value, node, left_ms: left }) => [
    node ? `${name} (node ${node})` : name,
    html('code', value),
    left === undefined ? 'no expiry' : time(left),
  ]);
  const title = `Redis at ${time(Math.floor(position.now_ms))}, after ${counted(position.orders, 'order')}`;
  return html(
    'section.card.server',
    html('h2', title),
    offersOf(position, 0, move),
    table(['Key', 'Value', 'Time left'], rows),
  );
}

/** The newest turn is first, so that it stays beside the buttons. @param {Turn[]} turns */
export function turnList(turns) {
  const items = turns.map((turn) =>
    html(
      'div',
      html('span.when', time(Math.floor(turn.at_ms))),
      html(turn.is_fault ? 'strong' : 'span', capital(offerWords(turn))),
      turn.commands.map(({ buyer, request, reply }) =>
        html(
          'code',
          buyer !== turn.buyer && buyer > 0 && `Buyer ${buyer}: `,
          request,
          html('b', ` → ${reply ?? '(waits)'}`),
        ),
      ),
    ),
  );
  const log = set(list('ol.turns', items.reverse()), { reversed: '', tabindex: 0 });
  return card('Your moves', turns.length ? log : html('p.faint', 'Choose who moves first.'));
}
