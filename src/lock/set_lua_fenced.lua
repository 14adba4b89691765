-- SET NX PX, and a fencing token in the same step.
-- KEYS: the lock, the last token.
-- ARGV: the owner, the TTL in ms ('' for none), how long to keep the token.
local granted
if ARGV[2] == '' then
  granted = redis.call('SET', KEYS[1], ARGV[1], 'NX')
else
  granted = redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', ARGV[2])
end
if not granted then
  return false
end
-- The clock keeps tokens rising when a restart has lost the last one.
local now = redis.call('TIME')
local token = math.max((redis.call('GET', KEYS[2]) or 0) + 1, now[1] * 1e6 + now[2])
redis.call('SET', KEYS[2], string.format('%.0f', token), 'PX', ARGV[3])
return token
