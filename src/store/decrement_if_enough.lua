-- Takes ARGV[i] units from each KEYS[i], and answers what is left of each; or 0 if one has too few.
for i = 1, #KEYS do
  local stock = redis.call('GET', KEYS[i])
  if not stock or tonumber(stock) < tonumber(ARGV[i]) then
    return stock and 0
  end
end
local left = {}
for i = 1, #KEYS do
  left[i] = redis.call('DECRBY', KEYS[i], ARGV[i])
end
return left
