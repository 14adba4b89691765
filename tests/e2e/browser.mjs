/*
 * Drives a browser for browser.py. Each line in is [method, ...arguments] for the Puppeteer page,
 * and each line out has the result, and whatever the page has complained of or asked for since.
 */
import { createInterface } from 'node:readline';
import { startBrowser } from '../../scripts/browser.mjs';

const browser = await startBrowser(process.argv[2]);
const [page] = await browser.pages();
const complaints = [];
const isOurs = (request) =>
  request.isNavigationRequest() || /^(data:|blob:|http:\/\/127\.0\.0\.1:)/.test(request.url());
page.on('console', (message) => complaints.push(`console: ${message.text()}`));
page.on('pageerror', (error) => complaints.push(`error: ${error.stack}`));
page.on('request', (request) => isOurs(request) || complaints.push(`request: ${request.url()}`));

async function perform(method, ...given) {
  const [name, owner] = method.split('.').reverse();
  const result = await (owner ? page[owner] : page)[name](...given);
  return name === 'evaluate' ? result : null;
}

/* Puppeteer sets the screen's orientation with each size. Firefox 140 knows only the size. */
function complain(error) {
  if (!String(error).includes('unknown command emulation.setScreenOrientationOverride')) {
    complaints.push(String(error));
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const result = await perform(...JSON.parse(line)).catch(complain);
  console.log(JSON.stringify({ result: result ?? null, complaints: complaints.splice(0) }));
}
await browser.close();
