-- The key and its expiry in one command, and only if there is no key.
return redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', ARGV[2])
