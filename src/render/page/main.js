/* Reads the report that the page carries, and draws the page for its kind. */
import { auditPage } from './audit.js';
import { comparePage } from './compare.js';
import { html } from './dom.js';
import { huntPage } from './hunt.js';
import { manyPage } from './many.js';
import { salePage } from './sale.js';
import { tunePage } from './tune.js';

const PAGES = {
  run: salePage,
  compare: comparePage,
  tune: tunePage,
  hunt: huntPage,
  audit: auditPage,
};

const report = JSON.parse(document.getElementById('report')?.textContent ?? '');
const drawPage =
  'summary' in report ? manyPage : PAGES[/** @type {keyof PAGES} */ (report.command)];
document.body.append(html('main', drawPage(report)));
