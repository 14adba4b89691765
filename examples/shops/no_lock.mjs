// Wrong: nothing stops two buyers from reading the same stock.
import { redis, serve, takePayment } from './serve.mjs';

serve(async () => {
  const left = Number(await redis.get('left'));
  if (left < 1) return false;
  await takePayment();
  await redis.set('left', left - 1);
  return true;
});
