<?php
// What the PHP shops share: Redis, and a stock in the database that DATABASE names (a PDO DSN).
function redis(): Redis
{
    $redis = new Redis();
    $redis->connect(getenv('REDIS_HOST'), (int) getenv('REDIS_PORT'));
    $redis->auth(getenv('REDIS_PASSWORD'));
    return $redis;
}

function take_payment(): void
{
    usleep(40_000);
}

function stock(PDO $db): int
{
    return $db->query('SELECT n FROM flashlock_stock')->fetchColumn();
}

function serve(callable $buy): void
{
    $db = new PDO(getenv('DATABASE'));
    $path = parse_url($_SERVER['REQUEST_URI'], PHP_URL_PATH);
    if ($path === '/buy') {
        http_response_code($buy($db) ? 201 : 409);
        return;
    }
    if ($path === '/reset') {
        $db->exec('DROP TABLE IF EXISTS flashlock_stock');
        $db->exec('CREATE TABLE flashlock_stock AS SELECT ' . (int) $_GET['n'] . ' AS n');
    }
    echo json_encode(['data' => ['left' => stock($db)]]);
}
