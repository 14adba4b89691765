#include "world/virtual/redis/model.h"

#include "world/virtual/lua/script.h"
#include "world/virtual/redis/digest.h"
#include "world/virtual/redis/journal.h"
#include "world/virtual/redis/session.h"

struct Model {
    Db db;
    Sessions sessions;
    ModelLua *lua;
    Pool scratch;
    Reply reply;
};

Model *model_new(ModelLua *lua, ModelReady *ready, void *context)
{
    call_index_operations();
    Model *model = g_new0(Model, 1);
    model->lua = lua;
    model->sessions.ready = ready;
    model->sessions.context = context;
    db_flush(&model->db);
    return model;
}

void model_free(Model *model)
{
    if (!model)
        return;
    g_clear_pointer(&model->db.journal, g_array_unref);
    pool_free(&model->db.pool);
    pool_free(&model->sessions.pool);
    pool_free(&model->scratch);
    g_free(model);
}

void model_watch_keys(Model *model, ModelFinds *finds, void *context)
{
    model->db.finds = finds;
    model->db.finds_context = context;
}

void model_flush(Model *model)
{
    db_flush(&model->db);
}

static void read_words(Call *call, const Command *command)
{
    call->count = command->word_count;
    call->words = pool_take(call->scratch, (size_t)MAX(call->count, 1) * sizeof(Word));
    for (int i = 0; i < call->count; i++)
        call->words[i] = word_of(command->words[i]);
}

static Reply run_step(Model *model, Call *call, const Command *command)
{
    read_words(call, command);
    return command->script ? script_run(model->lua, call, command->script, command->key_count)
                           : call_run(call);
}

static Reply run_transaction(Model *model, Call *call, const Command *command)
{
    call->client = NULL;
    for (int i = 0; i < command->step_count; i++) {
        Reply error;
        read_words(call, command->steps[i]);
        if (!command->steps[i]->script && !call_prepare(call, &error))
            return error;
    }
    Reply *items;
    Reply replies = answer_array(call, command->step_count, &items);
    for (int i = 0; i < command->step_count; i++) {
        items[i] = run_step(model, call, command->steps[i]);
        if (call->fatal)
            return items[i];
    }
    return replies;
}

const Reply *model_run(Model *model, ModelClient *client, const Command *command, Micros now)
{
    db_set_time(&model->db, now);
    pool_reset(&model->scratch);
    Call call = {.db = &model->db,
                 .sessions = &model->sessions,
                 .scratch = &model->scratch,
                 .client = client};
    model->reply = command->step_count > 0 ? run_transaction(model, &call, command)
                                           : run_step(model, &call, command);
    if (model->sessions.ready_lines.head)
        sessions_serve(&call);
    return answer_is_pending(&model->reply) ? NULL : &model->reply;
}

const Reply *model_time_out(Model *model, ModelClient *client)
{
    session_unblock(&model->sessions, client);
    model->reply = answer_nil();
    return &model->reply;
}

const Reply *model_take(Model *model, ModelClient *client)
{
    return session_take(&model->sessions, client);
}

void model_disconnect(Model *model, ModelClient *client)
{
    session_end(&model->sessions, client);
}

static Micros end_of(int64_t last_ms)
{
    return last_ms < FOREVER / MILLISECOND ? (last_ms + 1) * MILLISECOND : FOREVER;
}

Micros model_next_expiry(Model *model, Micros now)
{
    return end_of(db_next_expiry(&model->db, now / MILLISECOND));
}

Micros model_key_expiry(Model *model, const char *name, Micros now)
{
    const Key *key = db_find(&model->db, word_of(name));
    return key && key->expires_ms >= now / MILLISECOND ? end_of(key->expires_ms) : FOREVER;
}

const ModelActivity *model_activity(const Model *model)
{
    return &model->db.activity;
}

const Db *model_db(const Model *model)
{
    return &model->db;
}

void model_digest(const Model *model, int server, Micros now, Digest *digest)
{
    db_digest(&model->db, server, now, digest);
}

void model_digest_changes(const Model *model, uint64_t version, Micros now, Digest *digest)
{
    db_digest_changes(&model->db, version, now, digest);
}

void model_keep_journal(Model *model, bool keeps)
{
    if (!keeps)
        g_clear_pointer(&model->db.journal, g_array_unref);
    else if (!model->db.journal)
        model->db.journal = g_array_new(FALSE, FALSE, sizeof(Change));
}

void model_roll_back(Model *model, uint64_t version)
{
    journal_roll_back(&model->db, version);
}

void model_forget_before(Model *model, uint64_t version)
{
    journal_forget_before(&model->db, version);
}

uint64_t model_version_before_write(const Model *model, const char *key)
{
    return journal_version_before_write(&model->db, word_of(key));
}
