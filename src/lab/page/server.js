/* Asks the program. The page only shows the answers, and decides nothing about a sale. */

/** @type {Setup} */
export const SETUP = JSON.parse(document.getElementById('setup')?.textContent ?? '');

/** How long a question waits for the one before it. */
const PATIENCE_MS = 150;

/** A browser opens only 6 connections to a server, so one slow part could take them all. */
const MOST_UNANSWERED = 2;

/**
 * @template {keyof Answers} T
 * @param {T} topic @param {Question} question @param {AbortSignal} [signal]
 * @returns {Promise<Answers[T] | Refusal>}
 */
export async function ask(topic, question, signal) {
  try {
    const response = await fetch(topic, { method: 'POST', body: JSON.stringify(question), signal });
    if (response.status === 413) return { error: 'this is too long; the limit is 16 KB in all' };
    return await response.json();
  } catch {
    return { error: 'the lab does not answer; start `flashlock lab`, and open its new address' };
  }
}

/**
 * Keeps a part of the page up with its newest question, however fast a slider moves. The part is
 * marked as busy until that question is answered.
 * @template {keyof Answers} T
 */
export class Follower {
  /** @type {Question | null} */
  waiting = null;
  /** The oldest comes first. @type {Set<AbortController>} */
  unanswered = new Set();
  isSending = false;
  sent = 0;
  shown = 0;

  /**
   * @param {T} topic @param {HTMLElement} part
   * @param {(answer: Answers[T] | Refusal) => void} show
   */
  constructor(topic, part, show) {
    this.topic = topic;
    this.part = part;
    this.show = show;
  }

  /** @param {Question} question */
  async ask(question) {
    this.waiting = structuredClone(question);
    this.part.setAttribute('aria-busy', 'true');
    if (this.isSending) return;
    this.isSending = true;
    while (this.waiting) {
      const answered = this.send(this.waiting);
      await Promise.race([answered, new Promise((resolve) => setTimeout(resolve, PATIENCE_MS))]);
    }
    this.isSending = false;
  }

  /** @param {Question} question */
  async send(question) {
    this.waiting = null;
    const number = ++this.sent;
    const request = new AbortController();
    this.unanswered.add(request);
    for (const old of [...this.unanswered].slice(0, -MOST_UNANSWERED)) old.abort();
    const answer = await ask(this.topic, question, request.signal);
    this.unanswered.delete(request);
    if (request.signal.aborted || number <= this.shown) return;
    this.shown = number;
    if (number === this.sent && !this.waiting) this.part.removeAttribute('aria-busy');
    this.show(answer);
  }

  /** No answer to an earlier question will be shown. */
  forget() {
    this.waiting = null;
    this.shown = this.sent;
    this.part.removeAttribute('aria-busy');
  }
}
