// node-redlock, for: flashlock run --lock-command 'node node_redlock.mjs'
import { createInterface } from 'node:readline';
import { Redis } from 'ioredis';
import Redlock, { ExecutionError, ResourceLockedError } from 'redlock';

const { FLASHLOCK_REDIS = '', FLASHLOCK_KEY = '', FLASHLOCK_TTL_MS } = process.env;
const client = new Redis(FLASHLOCK_REDIS);
const redlock = new Redlock([client], { retryCount: 0 }); // flashlock does the retrying
/** @type {import('redlock').Lock | undefined} */
let lock;

await client.ping();
console.log('ready');
for await (const line of createInterface({ input: process.stdin })) {
  try {
    if (line === 'acquire') lock = await redlock.acquire([FLASHLOCK_KEY], Number(FLASHLOCK_TTL_MS));
    else await lock?.release();
    console.log('ok');
  } catch (error) {
    if (!(error instanceof ExecutionError)) throw error;
    // A server's error is a vote against too, but it says nothing about the lock.
    const causes = [...(await error.attempts[0]).votesAgainst.values()];
    const failure = causes.find((cause) => !(cause instanceof ResourceLockedError));
    if (failure) console.error(failure.message);
    console.log(failure ? 'error' : line === 'acquire' ? 'no' : 'lost');
  }
}
