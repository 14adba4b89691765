<?php
// Wrong: a late DEL frees the lock of the next buyer.
require 'serve.php';

serve(function (PDO $db): bool {
    $redis = redis();
    while (!$redis->set('lock:stock', uniqid(more_entropy: true), ['NX', 'PX' => 1000])) {
        usleep(30_000);
    }
    $left = stock($db);
    take_payment();
    if ($left > 0) {
        $db->exec('UPDATE flashlock_stock SET n = ' . ($left - 1));
    }
    $redis->del('lock:stock');
    return $left > 0;
});
