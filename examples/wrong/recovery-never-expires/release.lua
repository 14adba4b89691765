-- Free the lock only if it is still ours, and note that it ended well.
if redis.call('GET', KEYS[1]) == ARGV[1] then
  redis.call('DEL', KEYS[1] .. ':unreleased')
  return redis.call('DEL', KEYS[1])
end
return 0
