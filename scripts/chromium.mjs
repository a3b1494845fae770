import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';

/** The browser named by CHROMIUM, or else the `chromium` on the PATH. */
export function launch() {
  const executablePath = process.env.CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
  return chromium.launch({ executablePath });
}

/** A new page, with the errors that it throws and the addresses that it asks for. */
export async function open(browser, url) {
  const page = await browser.newPage();
  const [errors, requests] = [[], []];
  page.setDefaultTimeout(180_000);
  page.on('pageerror', (error) => errors.push(error.message));
  page.on('request', (request) => requests.push(request.url()));
  await page.goto(url);
  return { page, errors, requests };
}

/** Vite's options for a server that only this machine can reach, on any free port. */
export const LOCAL = { host: '127.0.0.1', port: 0 };
