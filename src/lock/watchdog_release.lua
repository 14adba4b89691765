-- ARGV: the owner, the TTL in ms, the waiters' channel.
-- Returns 2 if the owner has entered more often than it has left, so that the lock stays.
if redis.call('HEXISTS', KEYS[1], ARGV[1]) == 0 then
  return 0
end
if redis.call('HINCRBY', KEYS[1], ARGV[1], '-1') > 0 then
  redis.call('PEXPIRE', KEYS[1], ARGV[2])
  return 2
end
redis.call('DEL', KEYS[1])
redis.call('PUBLISH', ARGV[3], '0')
return 1
