<?php
// Right, with no Redis: the UPDATE itself checks the stock, and locks the row until the commit.
require 'serve.php';

serve(function (PDO $db): bool {
    $db->beginTransaction();
    $ordered = $db->exec('UPDATE flashlock_stock SET n = n - 1 WHERE n > 0') === 1;
    if ($ordered) {
        take_payment();
    }
    $db->commit();
    return $ordered;
});
