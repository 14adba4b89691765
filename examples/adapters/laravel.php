<?php
// Laravel's Cache::lock, for: flashlock run --lock-command 'php laravel.php'
// These two files are Debian's. In an application, require vendor/autoload.php instead.
require 'Illuminate/Cache/autoload.php';
require 'Illuminate/Redis/autoload.php';

use Illuminate\Cache\RedisStore;
use Illuminate\Redis\RedisManager;

$url = getenv('FLASHLOCK_REDIS');
$server = str_starts_with($url, 'unix://')
    ? ['host' => substr($url, strlen('unix://')), 'port' => 0]
    : ['url' => preg_replace('/^rediss:/', 'tls:', $url)];
$redis = new RedisManager(null, 'phpredis', ['default' => $server]);
$seconds = (int) ceil(getenv('FLASHLOCK_TTL_MS') / 1000); // Laravel takes whole seconds
$lock = (new RedisStore($redis))->lock(getenv('FLASHLOCK_KEY'), $seconds);

$redis->connection()->ping();
echo "ready\n";
while ($line = fgets(STDIN)) {
    try {
        if (trim($line) === 'acquire') {
            echo $lock->get() ? "ok\n" : "no\n";
        } else {
            echo $lock->release() ? "ok\n" : "lost\n";
        }
    } catch (RedisException $error) {
        fwrite(STDERR, $error->getMessage() . "\n");
        echo "error\n";
    }
}
