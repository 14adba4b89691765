-- Writes all of a cart's stocks, or none. Each has two KEYS: the stock and its guards. It has three
-- ARGV: the writer's token (0 if it has none), the version that it read, and the new stock.
for i = 1, #KEYS / 2 do
  local fence, version = unpack(redis.call('HMGET', KEYS[2 * i], 'fence', 'version'))
  if not fence then
    return false
  end
  if tonumber(ARGV[3 * i - 2]) < tonumber(fence) or ARGV[3 * i - 1] ~= version then
    return 0
  end
end
for i = 1, #KEYS / 2 do
  -- A fence needs no help from the version, which then counts only what is put back.
  if ARGV[3 * i - 2] == '0' then
    redis.call('HINCRBY', KEYS[2 * i], 'version', '1')
  end
  if not redis.call('SET', KEYS[2 * i - 1], ARGV[3 * i], 'XX', 'KEEPTTL') then
    return false
  end
end
return 1
