#include "world/real/postgres/pool.h"

#include <pthread.h>

struct ConnectionPool {
    pthread_mutex_t mutex;
    GQueue idle;
    GQueue borrowers[LOAN_KINDS];
    int size;
    PostgresConnection members[];
};

typedef struct {
    GList link;
    Task *task;
    PostgresConnection *given;
} Borrower;

ConnectionPool *connection_pool_new(PostgresPeer *peer, int size)
{
    ConnectionPool *pool = g_malloc0(sizeof *pool + size * sizeof(PostgresConnection));
    pthread_mutex_init(&pool->mutex, NULL);
    pool->size = size;
    for (int i = 0; i < size; i++) {
        pool->members[i].peer = peer;
        g_queue_push_tail(&pool->idle, &pool->members[i]);
    }
    return pool;
}

void connection_pool_free(ConnectionPool *pool)
{
    for (int i = 0; i < pool->size; i++)
        postgres_clear(&pool->members[i]);
    g_queue_clear(&pool->idle);
    pthread_mutex_destroy(&pool->mutex);
    g_free(pool);
}

PostgresConnection *connection_pool_member(ConnectionPool *pool, int index)
{
    return index < pool->size ? &pool->members[index] : NULL;
}

PostgresConnection *connection_pool_take(ConnectionPool *pool, Task *task, Loan loan,
                                         Micros deadline)
{
    pthread_mutex_lock(&pool->mutex);
    Borrower me = {.link.data = &me, .task = task, .given = g_queue_pop_head(&pool->idle)};
    if (!me.given) {
        g_queue_push_tail_link(&pool->borrowers[loan], &me.link);
        for (Io woken = IO_OK; !me.given && woken == IO_OK;) {
            pthread_mutex_unlock(&pool->mutex);
            woken = world_wait(task, deadline);
            pthread_mutex_lock(&pool->mutex);
        }
        if (!me.given)
            g_queue_unlink(&pool->borrowers[loan], &me.link);
    }
    pthread_mutex_unlock(&pool->mutex);
    return me.given;
}

void connection_pool_put(ConnectionPool *pool, PostgresConnection *connection)
{
    pthread_mutex_lock(&pool->mutex);
    GList *first = NULL;
    for (int loan = 0; loan < LOAN_KINDS && !first; loan++)
        first = g_queue_pop_head_link(&pool->borrowers[loan]);
    if (first) {
        Borrower *next = first->data;
        next->given = connection;
        world_wake(next->task);
    } else if (connection->handle) {
        g_queue_push_head(&pool->idle, connection);
    } else {
        g_queue_push_tail(&pool->idle, connection);
    }
    pthread_mutex_unlock(&pool->mutex);
}
