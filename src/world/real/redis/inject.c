#include "world/real/redis/inject.h"

#include "world/real/state.h"

/* A server's clock cannot be moved, so its expiries are. */
static const Script shorten_expiries = {
    .path = "clock-jump",
    .text = "for _, key in ipairs(redis.call('KEYS', '*')) do\n"
            "  local left = redis.call('PTTL', key)\n"
            "  if left >= 0 then\n"
            "    redis.call('PEXPIRE', key, string.format('%.0f', left - ARGV[1]))\n"
            "  end\n"
            "end\n",
};

/* A library may put a prefix of its own before the lock's name. */
static const Script delete_lock = {
    .path = "evict",
    .text = "for _, key in ipairs(redis.call('KEYS', '*' .. ARGV[1])) do\n"
            "  redis.call('DEL', key)\n"
            "end\n",
};

static void order(Task *task, Node *node, const Command *command)
{
    g_auto(Connection) connection = node_connection(node);
    if (connection_ask(&connection, command) == LINK_BROKEN)
        world_fail(task, "%s %s", node->name, connection.link.trouble);
}

/* What clients see when a replica that never got the grant takes over. */
static void fail_over(Task *task, Node *node, const char *lock_key)
{
    order(task, node,
          TRANSACTION(COMMAND("CLIENT", "KILL", "TYPE", "normal"),
                      COMMAND("CLIENT", "KILL", "TYPE", "pubsub"), EVAL(&delete_lock, 0, lock_key),
                      COMMAND("SCRIPT", "FLUSH")));
}

static void restart(Task *task, Node *node)
{
    g_autoptr(GError) error = NULL;
    if (!private_redis_restart(node->private_server, &error))
        world_fail(task, "%s", error->message);
}

void real_inject(Task *task, int index, const Fault *fault, const char *lock_key)
{
    Node *node = &real_world(task->world)->nodes.all[index];
    g_assert(node->private_server);
    pthread_mutex_lock(&node->injecting);
    if (world_stopped(task)) {
        /* It waited its turn for too long. */
    } else if (fault->kind == FAULT_EVICT) {
        order(task, node, EVAL(&delete_lock, 0, lock_key));
    } else if (fault->kind == FAULT_CLOCK_JUMP) {
        order(task, node,
              EVAL(&shorten_expiries, 0, integer_text(fault->length / MILLISECOND).text));
    } else {
        node->epoch++;
        if (fault->kind == FAULT_RESTART)
            restart(task, node);
        else
            fail_over(task, node, lock_key);
        node->epoch++;
    }
    pthread_mutex_unlock(&node->injecting);
}
