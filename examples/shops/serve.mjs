// What the Node shops share: a web server, and Redis, which also has their stock.
import { createServer } from 'node:http';
import { setTimeout } from 'node:timers/promises';
import { Redis } from 'ioredis';

export const redis = new Redis(process.env.REDIS_URL ?? '');
export const takePayment = () => setTimeout(40);

/** @param {() => Promise<boolean>} buy */
export function serve(buy) {
  createServer((_, response) =>
    buy().then(
      (ordered) => response.end(JSON.stringify({ code: ordered ? 0 : 1 })),
      (error) => response.writeHead(500).end(String(error)),
    ),
  ).listen(Number(process.env.PORT), '127.0.0.1');
}
