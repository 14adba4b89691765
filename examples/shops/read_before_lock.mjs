// Wrong: the lock is sound, but the stock was read before it.
import { Mutex } from 'redis-semaphore';
import { redis, serve, takePayment } from './serve.mjs';

serve(async () => {
  const left = Number(await redis.get('left'));
  if (left < 1) return false;
  const mutex = new Mutex(redis, 'stock', {
    lockTimeout: 1000,
    retryInterval: 30,
    onLockLost() {},
  });
  await mutex.acquire();
  try {
    await takePayment();
    await redis.set('left', left - 1);
    return true;
  } finally {
    await mutex.release();
  }
});
