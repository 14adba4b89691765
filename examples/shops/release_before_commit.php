<?php
// Wrong: the lock is released inside the transaction, so the next buyer reads the old stock.
require 'serve.php';

const RELEASE = "return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('DEL', KEYS[1])";

serve(function (PDO $db): bool {
    [$redis, $owner] = [redis(), uniqid(more_entropy: true)];
    $db->beginTransaction();
    while (!$redis->set('lock:stock', $owner, ['NX', 'PX' => 1000])) {
        usleep(10_000);
    }
    $left = stock($db);
    if ($left > 0) {
        $db->exec('UPDATE flashlock_stock SET n = ' . ($left - 1));
    }
    $redis->eval(RELEASE, ['lock:stock', $owner], 1);
    take_payment();
    $db->commit();
    return $left > 0;
});
