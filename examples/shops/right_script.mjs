// Right, with no lock: one script checks the stock and takes an item.
import { redis, serve, takePayment } from './serve.mjs';

const TAKE = `if tonumber(redis.call('GET', KEYS[1])) < 1 then return 0 end
              redis.call('DECR', KEYS[1])
              return 1`;

serve(async () => {
  if (!(await redis.eval(TAKE, 1, 'left'))) return false;
  await takePayment();
  return true;
});
