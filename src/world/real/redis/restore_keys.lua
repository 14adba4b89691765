-- Replaces the keys that match ARGV[1] by the copy in ARGV[2]. Each keeps its moment of expiry.
for _, key in ipairs(redis.call('KEYS', ARGV[1])) do
  redis.call('DEL', key)
end
for _, entry in ipairs(cjson.decode(ARGV[2])) do
  redis.call('RESTORE', entry[1], entry[2], entry[3], 'ABSTTL')
end
