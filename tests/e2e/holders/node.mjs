// LIBRARY PORT TTL_MS WORK_MS...: three tasks share one connection, and each holds a lock in turn.
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { Mutex } from 'redis-semaphore';
import Redlock from 'redlock';

const [library, ...numbers] = process.argv.slice(2);
const [port, ttl, ...works] = numbers.map(Number);
const client = new Redis(port, '127.0.0.1');
const redlock = new Redlock([client], { retryCount: 2, retryDelay: 5, retryJitter: 2 });

// Each gives a function that releases the lock, and says whether it was lost.
const acquirers = {
  async redlock(name) {
    const lock = await redlock.acquire([`redlock:${name}`], ttl, { retryCount: -1 });
    return () =>
      lock.release().then(
        () => false,
        () => true,
      );
  },
  async semaphore(name) {
    const mutex = new Mutex(client, name, { lockTimeout: ttl, refreshInterval: 0 });
    await mutex.acquire();
    return async () => {
      const [owner] = await Promise.all([client.get(`mutex:${name}`), mutex.release()]);
      return owner !== mutex.identifier;
    };
  },
};

let next = 0;
async function work() {
  while (next < works.length) {
    const number = next++;
    const release = await acquirers[library](`product:${number % 2}`);
    const start = performance.now();
    await sleep(works[number]);
    const ms = performance.now() - start;
    console.log(JSON.stringify({ lost: await release(), ms }));
  }
}
await Promise.all([work(), work(), work()]);
client.disconnect();
