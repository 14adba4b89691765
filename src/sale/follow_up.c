#include "sale/state.h"

enum { TASKS_OF_LINE = 16, MOST_TASKS = MOST_BUYERS_PRESENT };

struct FollowUpRunner {
    Worker worker;
    FollowUp follow_up; /* its number is 0 while the runner is idle */
    bool is_called_off, is_of_line;
};

static FollowUpRunner *give_task(Sale *sale, Task *sender, FollowUp follow_up, bool is_of_line)
{
    FollowUpRunner *runner = pool_take(&sale->follow_ups.pool);
    runner->follow_up = follow_up;
    runner->is_called_off = false;
    runner->is_of_line = is_of_line;
    bool is_too_many = sale->follow_ups.pool.count > MOST_TASKS;
    worker_start(&runner->worker, sender);
    if (is_too_many)
        world_fail(sender,
                   "more than %s repeats and returns were present at once; lower buyers or resends",
                   count_text(MOST_TASKS).text);
    return runner;
}

static void move_line_on(Sale *sale, Task *task)
{
    FollowUps *follow_ups = &sale->follow_ups;
    mutex_lock(&follow_ups->pool.mutex);
    follow_ups->in_line--;
    g_autofree FollowUp *next = g_queue_pop_head(&follow_ups->rest);
    mutex_unlock(&follow_ups->pool.mutex);
    if (next)
        give_task(sale, task, *next, true);
}

static void finish_follow_up(FollowUpRunner *runner)
{
    Pool *pool = runner->worker.pool;
    FollowUp follow_up = runner->follow_up;
    bool is_called_off = runner->is_called_off;
    runner->follow_up.number = 0;
    mutex_unlock(&pool->mutex);
    if (runner->is_of_line)
        move_line_on(pool->sale, runner->worker.task);
    if (is_called_off)
        note_departure(pool->sale, runner->worker.task);
    else
        pool->sale->follow_ups.run(runner->worker.task, pool->sale, &follow_up);
    mutex_lock(&pool->mutex);
    worker_make_idle(&runner->worker);
}

static void take_turn(Worker *worker)
{
    FollowUpRunner *runner = (FollowUpRunner *)worker;
    FollowUp *follow_up = &runner->follow_up;
    world_act_for(worker->task, follow_up->number ? follow_up->buyer : 0, 0);
    world_show_follow_up(worker->task, follow_up->number);
    if (!follow_up->number)
        worker_wait(worker, FOREVER);
    else if (runner->is_called_off || follow_up->due <= world_now(worker->task))
        finish_follow_up(runner);
    else if (worker_wait(worker, follow_up->due) == IO_TIMED_OUT)
        follow_up->due = 0; /* A chooser may end the wait early. */
}

void follow_ups_init(Sale *sale, FollowUpMain *run)
{
    sale->follow_ups = (FollowUps){.run = run};
    pool_init(&sale->follow_ups.pool, sale, take_turn, sizeof(FollowUpRunner));
}

void follow_ups_clear(FollowUps *follow_ups)
{
    pool_clear(&follow_ups->pool);
    g_queue_clear_full(&follow_ups->rest, g_free);
}

FollowUpTicket follow_up_plan(Sale *sale, Task *sender, FollowUp follow_up)
{
    sale->buyers_to_come++;
    follow_up.number = ++sale->follow_ups.planned;
    return (FollowUpTicket){give_task(sale, sender, follow_up, false), follow_up.number};
}

void follow_up_line_up(Sale *sale, Task *sender, FollowUp follow_up)
{
    FollowUps *follow_ups = &sale->follow_ups;
    sale->buyers_to_come++;
    follow_up.number = ++follow_ups->planned;
    mutex_lock(&follow_ups->pool.mutex);
    bool is_near_front = ++follow_ups->in_line <= TASKS_OF_LINE;
    if (!is_near_front)
        g_queue_push_tail(&follow_ups->rest, g_memdup2(&follow_up, sizeof follow_up));
    mutex_unlock(&follow_ups->pool.mutex);
    if (is_near_front)
        give_task(sale, sender, follow_up, true);
}

bool follow_up_call_off(Sale *sale, FollowUpTicket ticket)
{
    mutex_lock(&sale->follow_ups.pool.mutex);
    bool is_in_time = ticket.runner->follow_up.number == ticket.number;
    if (is_in_time) {
        ticket.runner->is_called_off = true;
        worker_wake(&ticket.runner->worker);
    }
    mutex_unlock(&sale->follow_ups.pool.mutex);
    return is_in_time;
}

static void add_to_digest(const FollowUp *follow_up, Digest *digest)
{
    digest_add_buyer(digest, follow_up->buyer);
    digest_add(digest, follow_up->number);
    digest_add(digest, follow_up->request);
    digest_add(digest, follow_up->resends);
    digest_add(digest, follow_up->is_repeat);
    digest_end_item(digest);
}

void follow_ups_digest(const FollowUps *follow_ups, Digest *digest)
{
    for (const Worker *worker = follow_ups->pool.all; worker; worker = worker->next) {
        const FollowUpRunner *runner = (const FollowUpRunner *)worker;
        if (runner->follow_up.number && !runner->is_called_off)
            add_to_digest(&runner->follow_up, digest);
    }
    for (const GList *link = follow_ups->rest.head; link; link = link->next)
        add_to_digest(link->data, digest);
}
