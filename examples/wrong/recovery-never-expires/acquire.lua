-- WRONG: after a holder that never released, the next gets all the time it needs to repair the
-- damage. If that one dies too, the lock stays for ever. It takes both faults.
if not redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', ARGV[2]) then
  return 0
end
if redis.call('GETSET', KEYS[1] .. ':unreleased', 1) then
  redis.call('PERSIST', KEYS[1])
end
return 1
