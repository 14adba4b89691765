#include "sale/state.h"

struct ErrandRunner {
    Sale *sale;
    Task *task;    /* NULL until it has started, and once it has ended */
    Errand errand; /* its number is 0 while the runner is idle */
    bool is_called_off;
    ErrandRunner *next, *next_idle;
};

static void wake(const ErrandRunner *runner)
{
    if (runner->task)
        world_wake(runner->task);
}

/* The pool's mutex is held before and after. */
static void finish_errand(ErrandRunner *runner)
{
    ErrandPool *pool = &runner->sale->errands;
    Errand errand = runner->errand;
    bool is_called_off = runner->is_called_off;
    runner->errand.number = 0;
    mutex_unlock(&pool->mutex);
    if (is_called_off)
        note_departure(runner->sale, runner->task);
    else
        pool->run(runner->task, runner->sale, &errand);
    mutex_lock(&pool->mutex);
    runner->next_idle = pool->idle;
    pool->idle = runner;
}

static void runner_main(Task *task, void *context)
{
    ErrandRunner *runner = context;
    ErrandPool *pool = &runner->sale->errands;
    mutex_lock(&pool->mutex);
    runner->task = task;
    while (!pool->is_closing && !world_stopped(task)) {
        Micros due = runner->errand.number ? runner->errand.due : FOREVER;
        world_act_for(task, runner->errand.number ? runner->errand.buyer : 0, 0);
        world_show_errand(task, runner->errand.number);
        if (runner->errand.number && (runner->is_called_off || due <= world_now(task))) {
            finish_errand(runner);
            continue;
        }
        mutex_unlock(&pool->mutex);
        Io woken = world_wait(task, due);
        mutex_lock(&pool->mutex);
        if (woken == IO_TIMED_OUT) /* A chooser may end the wait early. */
            runner->errand.due = 0;
    }
    runner->task = NULL;
    mutex_unlock(&pool->mutex);
}

ErrandTicket errand_plan(Sale *sale, Task *sender, Errand errand)
{
    ErrandPool *pool = &sale->errands;
    sale->buyers_to_come++;
    mutex_lock(&pool->mutex);
    ErrandRunner *runner = pool->idle;
    bool is_new = !runner;
    if (is_new) {
        runner = g_new(ErrandRunner, 1);
        *runner = (ErrandRunner){.sale = sale, .next = pool->all};
        pool->all = runner;
    } else {
        pool->idle = runner->next_idle;
    }
    errand.number = ++pool->planned;
    runner->errand = errand;
    runner->is_called_off = false;
    wake(runner);
    mutex_unlock(&pool->mutex);
    if (is_new)
        world_spawn(sender, runner_main, runner);
    return (ErrandTicket){runner, errand.number};
}

bool errand_call_off(Sale *sale, ErrandTicket ticket)
{
    mutex_lock(&sale->errands.mutex);
    bool is_in_time = ticket.runner->errand.number == ticket.number;
    if (is_in_time) {
        ticket.runner->is_called_off = true;
        wake(ticket.runner);
    }
    mutex_unlock(&sale->errands.mutex);
    return is_in_time;
}

void errands_digest(const ErrandPool *pool, Digest *digest)
{
    for (const ErrandRunner *runner = pool->all; runner; runner = runner->next) {
        const Errand *errand = &runner->errand;
        if (!errand->number || runner->is_called_off)
            continue;
        digest_add_buyer(digest, errand->buyer);
        digest_add(digest, errand->number);
        digest_add(digest, errand->request);
        digest_add(digest, errand->resends);
        digest_add(digest, errand->is_repeat);
        digest_end_item(digest);
    }
}

void errands_init(ErrandPool *pool, ErrandMain *run)
{
    *pool = (ErrandPool){.run = run, .mutex = MUTEX_UNLOCKED};
}

void errands_close(ErrandPool *pool)
{
    mutex_lock(&pool->mutex);
    pool->is_closing = true;
    for (const ErrandRunner *runner = pool->all; runner; runner = runner->next)
        wake(runner);
    mutex_unlock(&pool->mutex);
}

void errands_clear(ErrandPool *pool)
{
    for (ErrandRunner *next; pool->all; pool->all = next) {
        next = pool->all->next;
        g_free(pool->all);
    }
}
