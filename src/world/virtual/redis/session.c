#include "world/virtual/redis/session.h"

#include "world/redis_digest.h"

#include "world/reply.h"

struct ModelSession {
    ModelClient *client;
    GQueue key_places, channel_places;
    GQueue inbox; /* of Parcels */
    Word *words;  /* the blocked command */
    int word_count;
    Micros deadline;
};

/* The sessions that wait on one key or channel. */
typedef struct {
    Item item;
    Dict *home;
    GQueue places;
    GList ready_link; /* has data while the line is among the ready ones */
} WaitList;

/* One session's place in one line. Both links point back to it. */
typedef struct {
    ModelSession *session;
    WaitList *line;
    GList in_line, in_session;
} Waiter;

/* A reply and all that it points to, in one block that its receivers share. */
typedef struct Parcel {
    size_t size;
    int64_t holders;
    Reply reply;
} Parcel;

/* ---- Lines ---- */

static ModelSession *session_of(Sessions *sessions, ModelClient *client)
{
    if (!client->session) {
        client->session = pool_take(&sessions->pool, sizeof(ModelSession));
        *client->session = (ModelSession){.client = client, .deadline = FOREVER};
    }
    return client->session;
}

static Waiter *find_place(const GQueue *places, Word name)
{
    for (const GList *link = places->head; link; link = link->next)
        if (word_equals(((Waiter *)link->data)->line->item.name, name))
            return link->data;
    return NULL;
}

static void join_line(Sessions *sessions, Dict *lines, Word name, ModelSession *session,
                      GQueue *places)
{
    if (find_place(places, name))
        return;
    WaitList *line = (WaitList *)dict_find(lines, name);
    if (!line) {
        line = item_new(&sessions->pool, sizeof *line, name);
        line->home = lines;
        dict_add(lines, &sessions->pool, &line->item);
    }
    Waiter *place = pool_take(&sessions->pool, sizeof *place);
    *place = (Waiter){session, line, {.data = place}, {.data = place}};
    g_queue_push_tail_link(&line->places, &place->in_line);
    g_queue_push_tail_link(places, &place->in_session);
}

static void drop_line_if_unused(Sessions *sessions, WaitList *line)
{
    if (line->places.head || line->ready_link.data)
        return;
    dict_remove(line->home, &line->item);
    item_free(&sessions->pool, sizeof *line, &line->item);
}

static void leave_line(Sessions *sessions, GQueue *places, Waiter *place)
{
    g_queue_unlink(places, &place->in_session);
    g_queue_unlink(&place->line->places, &place->in_line);
    drop_line_if_unused(sessions, place->line);
    pool_give(&sessions->pool, place, sizeof *place);
}

static void leave_lines(Sessions *sessions, GQueue *places)
{
    while (places->head)
        leave_line(sessions, places, places->head->data);
}

/* ---- Parcels ---- */

static Parcel *parcel_new(Sessions *sessions, const Reply *reply)
{
    size_t size = sizeof(Parcel) + reply_size_beyond(reply);
    Parcel *parcel = pool_take(&sessions->pool, size);
    *parcel = (Parcel){.size = size, .reply = *reply};
    reply_pack(&parcel->reply, (char *)(parcel + 1));
    return parcel;
}

static void post(Sessions *sessions, ModelSession *session, Parcel *parcel)
{
    GList *link = pool_take(&sessions->pool, sizeof *link);
    *link = (GList){.data = parcel};
    parcel->holders++;
    g_queue_push_tail_link(&session->inbox, link);
    sessions->ready(session->client, sessions->context);
}

const Reply *session_take(Sessions *sessions, ModelClient *client)
{
    if (!client->session || !client->session->inbox.head)
        return NULL;
    if (sessions->taken && --sessions->taken->holders == 0)
        pool_give(&sessions->pool, sessions->taken, sessions->taken->size);
    GList *link = g_queue_pop_head_link(&client->session->inbox);
    sessions->taken = link->data;
    pool_give(&sessions->pool, link, sizeof *link);
    return &sessions->taken->reply;
}

void model_digest_client(const ModelClient *client, Digest *digest)
{
    const ModelSession *session = client->session;
    digest_add(digest, session ? session->key_places.length : 0);
    digest_add(digest, session ? session->channel_places.length : 0);
    for (const GList *link = session ? session->inbox.head : NULL; link; link = link->next)
        digest_add_reply(digest, &((const Parcel *)link->data)->reply);
}

/* ---- Blocking ---- */

Reply session_block(Call *call, Span keys, int64_t timeout_ms)
{
    if (!call->client)
        return answer_nil();
    Sessions *sessions = call->sessions;
    ModelSession *session = session_of(sessions, call->client);
    g_assert(!session->words);
    session->word_count = call->count;
    session->words = pool_take(&sessions->pool, (size_t)call->count * sizeof(Word));
    for (int i = 0; i < call->count; i++)
        session->words[i] = word_copy(&sessions->pool, call->words[i]);
    for (int64_t i = keys.first; i < keys.first + keys.count; i++)
        join_line(sessions, &sessions->keys, call->words[i], session, &session->key_places);
    /* Like an expiry, a time-out fires once its last millisecond is over. */
    if (timeout_ms > 0 && timeout_ms < FOREVER / MILLISECOND / 2)
        session->deadline = (db_now_ms(call->db) + timeout_ms + 1) * MILLISECOND;
    return (Reply){.type = REPLY_TIMED_OUT};
}

Micros model_deadline(const ModelClient *client)
{
    return client->session ? client->session->deadline : FOREVER;
}

void session_unblock(Sessions *sessions, ModelClient *client)
{
    ModelSession *session = client->session;
    if (!session || !session->words)
        return;
    leave_lines(sessions, &session->key_places);
    for (int i = 0; i < session->word_count; i++)
        word_release(&sessions->pool, session->words[i]);
    pool_give(&sessions->pool, session->words, (size_t)session->word_count * sizeof(Word));
    session->words = NULL;
    session->deadline = FOREVER;
}

void sessions_signal(Sessions *sessions, Word key_name)
{
    WaitList *line = (WaitList *)dict_find(&sessions->keys, key_name);
    if (line && !line->ready_link.data) {
        line->ready_link.data = line;
        g_queue_push_tail_link(&sessions->ready_lines, &line->ready_link);
    }
}

static void serve_line(const Call *finished, WaitList *line)
{
    for (GList *link = line->places.head; link && db_find(finished->db, line->item.name);) {
        ModelSession *session = ((Waiter *)link->data)->session;
        link = link->next;
        Call again = {.db = finished->db,
                      .sessions = finished->sessions,
                      .scratch = finished->scratch,
                      .words = session->words,
                      .count = session->word_count,
                      .ready_key = &line->item.name};
        Reply reply = call_run(&again);
        if (reply.type == REPLY_ARRAY) {
            session_unblock(again.sessions, session->client);
            post(again.sessions, session, parcel_new(again.sessions, &reply));
        }
    }
}

void sessions_serve(const Call *finished)
{
    Sessions *sessions = finished->sessions;
    while (sessions->ready_lines.head) {
        WaitList *line = g_queue_pop_head_link(&sessions->ready_lines)->data;
        serve_line(finished, line);
        line->ready_link.data = NULL;
        drop_line_if_unused(sessions, line);
    }
}

/* ---- Subscriptions ---- */

int64_t session_subscribe(Sessions *sessions, ModelClient *client, Word channel)
{
    ModelSession *session = session_of(sessions, client);
    join_line(sessions, &sessions->channels, channel, session, &session->channel_places);
    return session->channel_places.length;
}

int64_t session_unsubscribe(Sessions *sessions, ModelClient *client, Word channel)
{
    GQueue *places = &session_of(sessions, client)->channel_places;
    Waiter *place = find_place(places, channel);
    if (place)
        leave_line(sessions, places, place);
    return places->length;
}

int64_t sessions_publish(Sessions *sessions, Word channel, const Reply *message)
{
    const WaitList *line = (WaitList *)dict_find(&sessions->channels, channel);
    if (!line)
        return 0;
    Parcel *parcel = parcel_new(sessions, message);
    for (const GList *link = line->places.head; link; link = link->next)
        post(sessions, ((Waiter *)link->data)->session, parcel);
    return line->places.length;
}

void session_end(Sessions *sessions, ModelClient *client)
{
    if (!client->session)
        return;
    session_unblock(sessions, client);
    leave_lines(sessions, &client->session->channel_places);
    while (client->session->inbox.head)
        session_take(sessions, client);
    pool_give(&sessions->pool, g_steal_pointer(&client->session), sizeof(ModelSession));
}
