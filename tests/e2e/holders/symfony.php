<?php
// PORT TTL_MS WORK_MS...: holds Symfony's lock once for each time. Start several at once.
require 'Symfony/Component/Lock/autoload.php';

use Symfony\Component\Lock\{LockFactory, Store\RedisStore};

[$port, $ttl] = [(int) $argv[1], (int) $argv[2]];
$client = new Redis();
$client->connect('127.0.0.1', $port);
$store = new RedisStore($client);
$factory = new LockFactory($store);
foreach (array_slice($argv, 3) as $number => $work) {
    $key = new Symfony\Component\Lock\Key('symfony-product-' . $number % 2);
    $lock = $factory->createLockFromKey($key, $ttl / 1000, false);
    while (!$lock->acquire()) {
        usleep(5000);
    }
    $start = microtime(true);
    usleep(1000 * (int) $work);
    $lost = !$store->exists($key);
    $lock->release();
    echo json_encode(['lost' => $lost, 'ms' => 1000 * (microtime(true) - $start)]), "\n";
}
