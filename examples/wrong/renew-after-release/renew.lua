-- WRONG: if this lands just after our release, HINCRBY makes the key again, with no expiry.
local extended = redis.call('PEXPIRE', KEYS[1], ARGV[2])
redis.call('HINCRBY', KEYS[1], 'renewals', 1)
return extended
