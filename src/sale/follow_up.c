#include "sale/state.h"

struct FollowUpRunner {
    Sale *sale;
    Task *task;         /* NULL until it has started, and once it has ended */
    FollowUp follow_up; /* its number is 0 while the runner is idle */
    bool is_called_off;
    FollowUpRunner *next, *next_idle;
};

static void wake(const FollowUpRunner *runner)
{
    if (runner->task)
        world_wake(runner->task);
}

/* The pool's mutex is held before and after. */
static void finish_follow_up(FollowUpRunner *runner)
{
    FollowUpPool *pool = &runner->sale->follow_ups;
    FollowUp follow_up = runner->follow_up;
    bool is_called_off = runner->is_called_off;
    runner->follow_up.number = 0;
    mutex_unlock(&pool->mutex);
    if (is_called_off)
        note_departure(runner->sale, runner->task);
    else
        pool->run(runner->task, runner->sale, &follow_up);
    mutex_lock(&pool->mutex);
    runner->next_idle = pool->idle;
    pool->idle = runner;
}

static void runner_main(Task *task, void *context)
{
    FollowUpRunner *runner = context;
    FollowUpPool *pool = &runner->sale->follow_ups;
    mutex_lock(&pool->mutex);
    runner->task = task;
    while (!pool->is_closing && !world_stopped(task)) {
        Micros due = runner->follow_up.number ? runner->follow_up.due : FOREVER;
        world_act_for(task, runner->follow_up.number ? runner->follow_up.buyer : 0, 0);
        world_show_follow_up(task, runner->follow_up.number);
        if (runner->follow_up.number && (runner->is_called_off || due <= world_now(task))) {
            finish_follow_up(runner);
            continue;
        }
        mutex_unlock(&pool->mutex);
        Io woken = world_wait(task, due);
        mutex_lock(&pool->mutex);
        if (woken == IO_TIMED_OUT) /* A chooser may end the wait early. */
            runner->follow_up.due = 0;
    }
    runner->task = NULL;
    mutex_unlock(&pool->mutex);
}

FollowUpTicket follow_up_plan(Sale *sale, Task *sender, FollowUp follow_up)
{
    FollowUpPool *pool = &sale->follow_ups;
    sale->buyers_to_come++;
    mutex_lock(&pool->mutex);
    FollowUpRunner *runner = pool->idle;
    bool is_new = !runner;
    if (is_new) {
        runner = g_new(FollowUpRunner, 1);
        *runner = (FollowUpRunner){.sale = sale, .next = pool->all};
        pool->all = runner;
    } else {
        pool->idle = runner->next_idle;
    }
    follow_up.number = ++pool->planned;
    runner->follow_up = follow_up;
    runner->is_called_off = false;
    wake(runner);
    mutex_unlock(&pool->mutex);
    if (is_new)
        world_spawn(sender, runner_main, runner);
    return (FollowUpTicket){runner, follow_up.number};
}

bool follow_up_call_off(Sale *sale, FollowUpTicket ticket)
{
    mutex_lock(&sale->follow_ups.mutex);
    bool is_in_time = ticket.runner->follow_up.number == ticket.number;
    if (is_in_time) {
        ticket.runner->is_called_off = true;
        wake(ticket.runner);
    }
    mutex_unlock(&sale->follow_ups.mutex);
    return is_in_time;
}

void follow_ups_digest(const FollowUpPool *pool, Digest *digest)
{
    for (const FollowUpRunner *runner = pool->all; runner; runner = runner->next) {
        const FollowUp *follow_up = &runner->follow_up;
        if (!follow_up->number || runner->is_called_off)
            continue;
        digest_add_buyer(digest, follow_up->buyer);
        digest_add(digest, follow_up->number);
        digest_add(digest, follow_up->request);
        digest_add(digest, follow_up->resends);
        digest_add(digest, follow_up->is_repeat);
        digest_end_item(digest);
    }
}

void follow_ups_init(FollowUpPool *pool, FollowUpMain *run)
{
    *pool = (FollowUpPool){.run = run, .mutex = MUTEX_UNLOCKED};
}

void follow_ups_close(FollowUpPool *pool)
{
    mutex_lock(&pool->mutex);
    pool->is_closing = true;
    for (const FollowUpRunner *runner = pool->all; runner; runner = runner->next)
        wake(runner);
    mutex_unlock(&pool->mutex);
}

void follow_ups_clear(FollowUpPool *pool)
{
    for (FollowUpRunner *next; pool->all; pool->all = next) {
        next = pool->all->next;
        g_free(pool->all);
    }
}
