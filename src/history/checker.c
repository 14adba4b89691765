/* The fold over a history. What the server did goes to ownership.c, and the rest is kept here. */
#include "history/ownership.h"

enum { MOST_RENEWALS_KEPT = 100000 };

Checker *checker_new(void)
{
    Checker *checker = g_new0(Checker, 1);
    entries_init(&checker->entries);
    checker->keys = g_array_new(FALSE, FALSE, sizeof(KeyState));
    checker->names = g_string_chunk_new(4096);
    checker->sections = g_array_new(FALSE, FALSE, sizeof(CriticalSection));
    checker->orders = g_array_new(FALSE, FALSE, sizeof(int32_t));
    checker->foreign_releases = g_array_new(FALSE, FALSE, sizeof(ForeignRelease));
    checker->details = g_array_new(FALSE, FALSE, sizeof(Detail));
    checker->requests = g_array_new(FALSE, FALSE, sizeof(OrderedRequest));
    checker->returns = g_array_new(FALSE, FALSE, sizeof(Return));
    checker->faults = g_array_new(FALSE, FALSE, sizeof(Detail));
    return checker;
}

void checker_free(Checker *checker)
{
    entries_clear(&checker->entries);
    deadlocks_clear(&checker->deadlocks);
    g_string_chunk_free(checker->names);
    GArray *arrays[] = {checker->keys,     checker->sections, checker->orders,
                        checker->details,  checker->faults,   checker->foreign_releases,
                        checker->requests, checker->returns};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    g_free(checker);
}

static GArray *emptied(GArray *array)
{
    return array->len ? g_array_set_size(array, 0) : array;
}

void checker_open(Checker *checker, const CheckerConfig *config)
{
    entries_empty(&checker->entries);
    deadlocks_clear(&checker->deadlocks);
    g_string_chunk_clear(checker->names);
    *checker = (Checker){
        .config = *config,
        .keys = emptied(checker->keys),
        .names = checker->names,
        .entries = checker->entries,
        .sections = emptied(checker->sections),
        .orders = emptied(checker->orders),
        .foreign_releases = emptied(checker->foreign_releases),
        .details = emptied(checker->details),
        .faults = emptied(checker->faults),
        .requests = emptied(checker->requests),
        .returns = emptied(checker->returns),
    };
}

int32_t checker_add_key(Checker *checker, const char *name)
{
    KeyState key = {
        .name = name ? g_string_chunk_insert(checker->names, name) : NULL,
        .lock.stalled_since = NEVER,
        .refusal_is_news = true,
        .stock = checker->config.stock,
        .final_stock = NO_FIGURE,
    };
    g_array_append_val(checker->keys, key);
    return (int32_t)checker->keys->len - 1;
}

void checker_set_first_stock(Checker *checker, int32_t key, int64_t stock)
{
    key_state(checker, key)->stock = stock;
}

void checker_set_final_stock(Checker *checker, int32_t key, int64_t stock)
{
    key_state(checker, key)->final_stock = stock;
}

void checker_set_units_missed(Checker *checker, int32_t key, int64_t units)
{
    key_state(checker, key)->units_missed = units;
    checker->knows_units_missed = true;
}

static Entry *begin_hold(Checker *checker, const Event *event)
{
    KeyState *key = key_state(checker, event->key);
    Entry *entry = entries_add(&checker->entries, event->hold);
    *entry = (Entry){
        .hold = {.n = event->hold,
                 .buyer = event->buyer,
                 .stock_read = NO_FIGURE,
                 .item = NO_FIGURE,
                 .units = 1,
                 .token = event->token,
                 .requested = event->requested,
                 .acquired = event->at,
                 .read = NEVER,
                 .work = NEVER,
                 .lease_end = NEVER,
                 .finished = NEVER,
                 .released = NEVER,
                 .lost = NEVER},
        .ended = NEVER,
        .gone = NEVER,
        .key = event->key,
        .orders_before = (int32_t)key->standing_orders,
        .order[MARK_BEGIN] = checker->order,
    };
    key->lock.live_holds++;
    return entry;
}

static void add_read(Checker *checker, Entry *entry, const Event *event)
{
    entry->hold.read = event->at;
    entry->hold.stock_read = event->stock;
    entry->order[MARK_READ] = checker->order;
    if (event->stock < entry->hold.units && event->stock != NO_FIGURE) {
        entry->hold.ending = ENDING_SOLD_OUT;
        return;
    }
    entry->hold.work = event->work;
    g_array_append_val(checker->sections, ((CriticalSection){event->hold, INT32_MAX}));
    entry->section = (int32_t)checker->sections->len;
}

static void end_section(Checker *checker, Entry *entry, Ending ending)
{
    entry->hold.ending = ending;
    if (entry->section)
        g_array_index(checker->sections, CriticalSection, entry->section - 1).until =
            (int32_t)checker->sections->len;
}

static void count_order(Checker *checker, const Entry *entry, int change)
{
    checker->standing_orders += change;
    key_state(checker, entry->key)->standing_orders += change;
    key_state(checker, entry->key)->standing_units += (int64_t)change * entry->hold.units;
}

static void add_finish(Checker *checker, Entry *entry, const Event *event)
{
    end_section(checker, entry, event->ending);
    entry->hold.finished = event->at;
    entry->hold.work = event->work;
    entry->order[MARK_FINISH] = checker->order;
    if (event->ending != ENDING_ORDERED)
        return;
    entry->hold.item = event->item;
    count_order(checker, entry, 1);
    key_state(checker, entry->key)->last_order = event->hold;
    g_array_append_val(checker->orders, event->hold);
    if (event->request && !entry->hold.follows)
        g_array_append_val(checker->requests, ((OrderedRequest){event->request, event->hold}));
}

static void add_return(Checker *checker, Entry *entry, const Event *event)
{
    bool is_again = entry->hold.ending == ENDING_RETURNED;
    if (!is_again)
        count_order(checker, entry, -1);
    entry->hold.ending = ENDING_RETURNED;
    entry->is_returned_twice |= is_again;
    keep_detail(checker, event, (Detail){.kind = STEP_RETURN, .stock = event->stock});
}

/* The answer to a renewal, or to a check of ownership. */
static void add_answer(Checker *checker, Entry *entry, const Event *event, StepKind kind)
{
    if (event->answer == ANSWER_NO && !checker->config.lock_is_opaque)
        ownership_seen_gone(checker, entry, event->at);
    bool is_idle = checker->config.lock_is_opaque && event->answer == ANSWER_YES &&
                   !entry->is_extended && !entry->next &&
                   event->at <= entry->hold.lease_end + MILLISECOND;
    entry->was_misled |= is_idle;
    entry->is_extended = false;
    if (kind == STEP_RENEWAL && checker->renewals_kept == MOST_RENEWALS_KEPT)
        return;
    checker->renewals_kept += kind == STEP_RENEWAL;
    keep_detail(checker, event,
                (Detail){.kind = kind,
                         .answer = event->answer,
                         .effect = is_idle ? EFFECT_MISSED : EFFECT_AS_TOLD});
}

/* An order in a transaction stands only once the release has committed it. */
static void withdraw_uncommitted(Checker *checker, Entry *entry, Ending ending)
{
    if (entry->hold.ending != ENDING_ORDERED || entry->hold.release == RELEASE_OK)
        return;
    entry->hold.ending = ending;
    entry->hold.item = NO_FIGURE;
    count_order(checker, entry, -1);
}

static void end_hold(Checker *checker, Entry *entry, const Event *event, bool is_abandoned)
{
    LockStatus *lock = &key_state(checker, entry->key)->lock;
    entry->ended = lock->last_end = event->at;
    entry->order[MARK_END] = checker->order;
    lock->live_holds--;
    lock->ended_holds++;
    lock->refused_since_end = false;
    if (is_abandoned || release_left_lock(entry))
        ownership_leave(checker, entry, event->at);
    if (!is_abandoned)
        return;
    lock->abandoned_holds++;
    lock->refused_since_abandon = false;
    if (!checker->config.release_commits)
        return;
    withdraw_uncommitted(checker, entry, ENDING_ROLLED_BACK);
    if (entry->has_written)
        keep_detail(checker, event,
                    (Detail){.kind = STEP_ROLLBACK, .stock = entry->hold.stock_read});
}

static bool is_uneventful(const Checker *checker, const Entry *entry)
{
    return entry->hold.release == RELEASE_OK && entry->is_freed && !entry->section &&
           !entry->has_waited && !entry->was_regained && entry->hold.requested != NEVER &&
           (!entry->previous || entry_of(checker, entry->previous)->hold.release == RELEASE_OK);
}

static void add_released(Checker *checker, Entry *entry, const Event *event)
{
    Hold *hold = &entry->hold;
    hold->released = event->at;
    entry->told = event->answer;
    if (hold->release == RELEASE_NONE)
        hold->release = RELEASE_ERROR;
    end_hold(checker, entry, event, hold->release == RELEASE_ERROR);
    if (is_uneventful(checker, entry))
        entries_retire(&checker->entries, hold->n);
}

static void add_refusal(Checker *checker, const Event *event)
{
    KeyState *key = key_state(checker, event->key);
    Detail detail = {.kind = STEP_REFUSED, .key = event->key, .buyer = event->buyer};
    Event of_no_hold = {.at = event->at};
    if (key->refusal_is_news)
        keep_detail(checker, &of_no_hold, detail);
    key->refusal_is_news = false;
    if (event->kind == EVENT_REFUSED)
        return;
    if (event->gave_up)
        ownership_still_refuses(checker, event->key, event->at);
    detail.kind = STEP_GAVE_UP;
    if (event->gave_up && !checker->gave_up++)
        keep_detail(checker, &of_no_hold, detail);
    key->lock.gave_up_on_holder |= event->gave_up;
    if (checker->config.machine_can_stall && !key->lock.live_holds &&
        key->lock.stalled_since == NEVER)
        key->gave_up_on_next |= event->gave_up;
    key->lock.refused_since_end = key->lock.refused_since_abandon = true;
}

static void add_order_event(Checker *checker, Entry *entry, const Event *event)
{
    switch ((EventKind)event->kind) {
    case EVENT_WANTS:
        entry->hold.units = event->units;
        entry->hold.follows = event->earlier;
        entry->hold.is_repeat = event->is_repeat;
        break;
    case EVENT_WAITING:
        deadlocks_begin_wait(checker, event);
        break;
    case EVENT_WAITED:
        deadlocks_end_wait(checker, event);
        break;
    case EVENT_RETURNED:
        add_return(checker, entry, event);
        break;
    default:
        g_assert_not_reached();
    }
}

static void add_client_event(Checker *checker, Entry *entry, const Event *event)
{
    switch ((EventKind)event->kind) {
    case EVENT_READ:
        add_read(checker, entry, event);
        break;
    case EVENT_RENEWAL:
        add_answer(checker, entry, event, STEP_RENEWAL);
        break;
    case EVENT_CHECKED:
        add_answer(checker, entry, event, STEP_CHECK);
        break;
    case EVENT_WROTE:
        entry->has_written = true;
        keep_detail(
            checker, event,
            (Detail){.kind = STEP_WRITE, .stock = event->stock, .is_blind = event->is_blind});
        break;
    case EVENT_FINISHED:
        add_finish(checker, entry, event);
        break;
    case EVENT_RELEASING:
        ownership_release_sent(checker, entry);
        break;
    case EVENT_RELEASED:
        add_released(checker, entry, event);
        break;
    case EVENT_ABANDONED:
        if (entry->hold.ending == ENDING_UNFINISHED)
            end_section(checker, entry, event->ending);
        end_hold(checker, entry, event, true);
        break;
    case EVENT_COMPENSATING:
        if (!entry->is_compensating)
            g_array_append_vals(checker->returns, &(Return){event->hold, checker->orders->len}, 1);
        entry->is_compensating = true;
        break;
    case EVENT_CANCELLED:
        entry->hold.ending = ENDING_CANCELLED;
        count_order(checker, entry, -1);
        keep_detail(checker, event, (Detail){.kind = STEP_CANCEL, .stock = event->stock});
        break;
    default:
        add_order_event(checker, entry, event);
    }
}

void checker_add(Checker *checker, const Event *event)
{
    static void (*const server_events[])(Checker *, Entry *, const Event *) = {
        [EVENT_GRANTED] = ownership_grant,   [EVENT_EXTENDED] = ownership_extend,
        [EVENT_REGAINED] = ownership_regain, [EVENT_REMOVAL] = ownership_remove,
        [EVENT_INJECTED] = ownership_inject,
    };
    checker->has_lines = event->line != 0;
    checker->order = event->line ? (uint32_t)event->line : checker->order + 1;
    if (event->kind == EVENT_REFUSED || event->kind == EVENT_TURNED_AWAY) {
        add_refusal(checker, event);
        return;
    }
    bool begins = event->kind == EVENT_GRANTED || event->kind == EVENT_ADMITTED;
    Entry *entry = begins ? begin_hold(checker, event) : entry_of(checker, event->hold);
    if (!entry->hold.n) /* The hold was retired, and this is a late echo of it. */
        return;
    if (event->kind < G_N_ELEMENTS(server_events))
        server_events[event->kind](checker, entry, event);
    else if (!begins)
        add_client_event(checker, entry, event);
}

void checker_close(Checker *checker)
{
    ownership_close(checker);
    for (guint i = 0; checker->config.release_commits && i < checker->keys->len; i++) {
        int32_t last_order = key_state(checker, (int32_t)i)->last_order;
        if (last_order)
            withdraw_uncommitted(checker, entry_of(checker, last_order), ENDING_UNFINISHED);
    }
}

const LockStatus *checker_lock_status(const Checker *checker, int32_t key)
{
    return &key_state(checker, key)->lock;
}

const Hold *checker_hold(const Checker *checker, int32_t number)
{
    return &entry_of(checker, number)->hold;
}

int64_t checker_standing_orders(const Checker *checker)
{
    return checker->standing_orders;
}

static uint32_t orders_before_return(const Checker *checker, int32_t hold)
{
    list_each(const Return, begun, checker->returns)
        if (begun->hold == hold)
            return begun->orders_before;
    return 0;
}

void checker_digest(const Checker *checker, bool has_returns, Digest *digest)
{
    for (guint i = 0; i < checker->orders->len; i++) {
        const Entry *entry = entry_of(checker, g_array_index(checker->orders, int32_t, i));
        digest_add(digest, has_returns ? entry->hold.n : 0); /* by which its return names it */
        digest_add(digest, entry->key);
        digest_add(digest, entry->hold.item);
        digest_add(digest, entry->hold.units);
        digest_add(digest, entry->hold.ending);
        digest_add(digest, orders_before_return(checker, entry->hold.n));
    }
    list_each(const OrderedRequest, request, checker->requests)
        digest_add(digest, request->request);
    for (guint key = 0; key < checker->keys->len; key++) {
        const LockStatus *lock = &key_state(checker, (int32_t)key)->lock;
        digest_add(digest, lock->gave_up_on_holder | lock->refused_since_end << 1 |
                               (lock->refused_since_abandon && lock->abandoned_holds) << 2);
    }
    digest_add(digest, deadlock_count(&checker->deadlocks) > 0);
    digest_end_item(digest);
}
