// redis-semaphore's Mutex, for: flashlock run --lock-command 'node redis_semaphore.mjs'
import { createInterface } from 'node:readline';
import { Redis } from 'ioredis';
import { Mutex } from 'redis-semaphore';

const { FLASHLOCK_REDIS = '', FLASHLOCK_KEY = '', FLASHLOCK_TTL_MS } = process.env;
const client = new Redis(FLASHLOCK_REDIS);
const mutex = new Mutex(client, FLASHLOCK_KEY, {
  lockTimeout: Number(FLASHLOCK_TTL_MS),
  acquireAttemptsLimit: 1, // flashlock does the retrying
  retryInterval: 0,
  onLockLost: () => {}, // the default throws from a timer, which ends the process
});
process.on('unhandledRejection', (error) => console.error(String(error))); // a renewal that fails

/** @param {string} question */
async function answer(question) {
  if (question === 'acquire') return (await mutex.tryAcquire()) ? 'ok' : 'no';
  const wasHeld = mutex.isAcquired; // release() itself tells nothing
  await mutex.release();
  return wasHeld ? 'ok' : 'lost';
}

await client.ping();
console.log('ready');
for await (const line of createInterface({ input: process.stdin })) {
  try {
    console.log(await answer(line));
  } catch (error) {
    console.error(String(error));
    console.log('error');
  }
}
