/* Photographs a page. scripts/screenshot runs this, and describes its options. */
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { startBrowser } from './browser.mjs';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    size: { type: 'string', default: '1280x800' },
    step: { type: 'string' },
    finding: { type: 'string' },
    dark: { type: 'boolean' },
    whole: { type: 'boolean' },
  },
});
const [source, path] = positionals;
const [width, height] = String(values.size).split('x').map(Number);

const browser = await startBrowser('chromium');
try {
  const [page] = await browser.pages();
  page.on('pageerror', (error) => {
    console.error(error);
    process.exitCode = 1;
  });
  await page.setViewport({ width, height });
  await page.emulateMediaFeatures([
    { name: 'prefers-color-scheme', value: values.dark ? 'dark' : 'light' },
  ]);
  await page.goto(pathToFileURL(source).href);
  if (values.step)
    await page.$eval(
      '.stepping input',
      (slider, step) => Object.assign(slider, { value: step }).dispatchEvent(new Event('input')),
      values.step,
    );
  if (values.finding)
    await page.$eval(`.findings li:nth-child(${values.finding}) button`, (link) => link.click());

  const bottom = await page.$eval(
    values.whole ? 'footer' : '.card',
    (last) => last.getBoundingClientRect().bottom + scrollY,
  );
  await page.screenshot({ path, clip: { x: 0, y: 0, width, height: Math.ceil(bottom) + 10 } });
} finally {
  await browser.close();
}
