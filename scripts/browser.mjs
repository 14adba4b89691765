/* Starts a browser from PATH, for the screenshots and the page's tests. It can look up no host. */
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { launch } from 'puppeteer-core';

/** @type {Record<string, import('puppeteer-core').LaunchOptions>} by the name of Debian's package */
const BROWSERS = {
  chromium: {
    browser: 'chrome',
    pipe: true,
    args: [
      '--no-sandbox', // The sandbox does not start as root, or in most containers.
      '--no-proxy-server',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
      ...['gpu', 'quic', 'component-update', 'lcd-text', 'smooth-scrolling'].map(
        (feature) => `--disable-${feature}`,
      ),
    ],
  },
  'firefox-esr': {
    browser: 'firefox',
    extraPrefsFirefox: {
      'network.dns.disabled': true,
      'network.proxy.type': 0,
      'network.trr.mode': 5,
      'network.captive-portal-service.enabled': false,
      'network.connectivity-service.enabled': false,
      'dom.push.connection.enabled': false,
      'dom.ipc.processPrelaunch.enabled': false,
      'general.smoothScroll': false,
      'ui.primaryPointerCapabilities': 6, // A mouse, which a headless Firefox would say it lacks.
    },
  },
};

/** @param {string} name */
export function startBrowser(name) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const executablePath = folders.map((folder) => join(folder, name)).find(existsSync);
  if (!executablePath) throw new Error(`${name} is not on PATH; install the ${name} package`);
  return launch({ ...BROWSERS[name], executablePath, timeout: 120_000 });
}
