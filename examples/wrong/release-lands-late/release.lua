-- WRONG: a lease that is still running need not be ours. If the network delivers this late, it
-- frees the next holder's lock, though we worked for less than our lease.
if redis.call('PTTL', KEYS[1]) > 0 then
  return redis.call('DEL', KEYS[1])
end
return 0
