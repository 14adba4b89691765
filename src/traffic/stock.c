#include "traffic/stock.h"

enum { MOST_STOCKS = 200000, HOLDS_SEARCHED = 64, MOST_READERS = 256, LONGEST_KEY = 512 };

struct Stock {
    uint64_t id, subject;
    char *name;
    int64_t figure;               /* or UNKNOWN_FIGURE */
    int64_t version;              /* how many writes there have been */
    int64_t largest_sale;         /* the most that one sound write has taken; 1 at least */
    int32_t last_line, read_line; /* the latter is 0 if nobody has read this version */
    StockUpdate last;             /* the latest write */
    StockUpdate below_zero;       /* the write that took it there, if it is there now */
    bool is_put_back;             /* its clients take first, and give back what was not there */
    Stock *next_field;            /* a hash's own entry begins the list of its fields */
    GQueue readers;               /* of OpenHold */
};

void stock_free(void *stock)
{
    g_free(((Stock *)stock)->name);
    g_free(stock);
}

void stock_forget_reader(OpenHold *hold)
{
    if (hold->stock)
        g_queue_unlink(&hold->stock->readers, &hold->in_stock);
    hold->stock = NULL;
}

/* NULL if there are too many. */
static Stock *stock_with_id(Traffic *traffic, uint64_t id, const Operation *operation)
{
    Stock *stock = g_hash_table_lookup(traffic->stocks, &id);
    if (stock)
        return stock;
    if (g_hash_table_size(traffic->stocks) == MOST_STOCKS) {
        traffic->counts.has_too_many_stock_keys = true;
        return NULL;
    }
    stock = g_new(Stock, 1);
    *stock =
        (Stock){.id = id,
                .subject = key_subject(operation->key),
                .name = g_strndup(operation->key.text, MIN(operation->key.length, LONGEST_KEY)),
                .figure = UNKNOWN_FIGURE,
                .largest_sale = 1};
    g_hash_table_add(traffic->stocks, stock);
    globs_add_matching(&traffic->counts.stock_globs_met, traffic->options.stock_keys,
                       operation->key);
    return stock;
}

/* Each field of a hash is a stock of its own. */
static Stock *stock_of(Traffic *traffic, int db, const Operation *operation)
{
    Stock *whole = stock_with_id(traffic, key_id(db, operation->key), operation);
    if (!whole || !operation->member.text)
        return whole;
    Stock *field = stock_with_id(traffic, bytes_hash(operation->member, whole->id), operation);
    if (field && !field->last_line) {
        field->next_field = whole->next_field;
        whole->next_field = field;
    }
    return field;
}

/* How likely it is that a read of this stock by this client is the hold's; 0 if it is not. */
static int claim_to_read(const OpenHold *hold, const Stock *stock, const TrafficClient *client)
{
    const LockKey *key = hold->key;
    bool is_own = hold->seen.client.id == client->id, is_about = key->subject == stock->subject;
    bool is_due = key->holder == hold && !hold->seen.update.read.line;
    bool is_near = hold->seen.client.host == client->host && is_due &&
                   (is_about || (key->family->keys == 1 && family_is_lock(key->family)));
    if (hold->may_have_released || hold->seen.update.written.line || !(is_own || is_near))
        return 0;
    return 1 + 16 * is_about + 8 * family_is_lock(key->family) + 2 * is_due +
           is_own * (family_is_pooled(key->family) ? 1 : 4);
}

static OpenHold *reading_hold(const Traffic *traffic, const Stock *stock,
                              const TrafficClient *client)
{
    OpenHold *best = NULL;
    int most = 0, searched = 0;
    for (GList *link = traffic->open_holds.tail; link && searched++ < HOLDS_SEARCHED;
         link = link->prev) {
        int claim = claim_to_read(link->data, stock, client);
        if (claim > most) {
            most = claim;
            best = link->data;
        }
    }
    return best;
}

static void note_read(Traffic *traffic, Stock *stock, const TrafficClient *client, Spot spot)
{
    OpenHold *hold = reading_hold(traffic, stock, client);
    if (hold && !hold->seen.update.read.line) {
        if (stock->readers.length == MOST_READERS)
            stock_forget_reader(g_queue_peek_head(&stock->readers));
        hold->seen.update = (StockUpdate){.read = spot,
                                          .figure_read = stock->figure,
                                          .client = *client,
                                          .hold = hold->seen.number};
        hold->stock = stock;
        hold->first_version = stock->version;
        g_queue_push_tail_link(&stock->readers, &hold->in_stock);
    }
    if (hold && hold->stock == stock)
        hold->last_version = stock->version;

    Attempted *read = attempts_enter(&traffic->stock_reads, stock->id, client->id);
    read->unused = read->version == stock->version ? MIN(read->unused, INT32_MAX - 1) + 1 : 1;
    read->last = spot;
    read->figure = stock->figure;
    read->version = stock->version;
    read->hold = hold && hold->stock == stock ? hold->seen.number : 0;
    stock->read_line = spot.line;
}

/* A read of a whole hash is one of each field, or of the latest few if it has many. */
static void note_reads(Traffic *traffic, Stock *stock, const Operation *operation,
                       const TrafficClient *client, Spot spot)
{
    enum { MOST_FIELDS = 16 };
    Stock *field = operation->member.text ? NULL : stock->next_field;
    if (!field)
        note_read(traffic, stock, client, spot);
    for (int i = 0; field && i < MOST_FIELDS; i++, field = field->next_field)
        note_read(traffic, field, client, spot);
}

/* Whether a client that read the one figure would write the other, by what the stock has shown. */
static bool follows_from(const Stock *stock, int64_t read, int64_t written)
{
    if (written == UNKNOWN_FIGURE)
        return false;
    if (read == UNKNOWN_FIGURE)
        return written == stock->figure;
    return written < read && read - written <= stock->largest_sale;
}

static bool is_own_connection(const OpenHold *hold, const TrafficClient *client)
{
    return hold->seen.update.client.id == client->id;
}

static OpenHold *writing_hold(const Stock *stock, const StockUpdate *write)
{
    OpenHold *best = NULL;
    int most = 0;
    for (GList *link = stock->readers.head; link; link = link->next) {
        OpenHold *hold = link->data;
        bool is_own = is_own_connection(hold, &write->client);
        bool is_near = hold->seen.update.client.host == write->client.host;
        bool is_pooled = family_is_pooled(hold->key->family);
        bool fits = write->is_blind && is_near &&
                    follows_from(stock, hold->seen.update.figure_read, write->figure_written);
        bool is_fresh = hold->last_version == stock->version;
        if (!is_own && !fits && !(is_near && is_pooled && is_fresh))
            continue;
        int claim = is_own * (is_pooled ? 1 : 16) + 8 * fits + 4 * is_fresh +
                    2 * (hold == hold->key->holder);
        if (claim > most) {
            most = claim;
            best = hold;
        }
    }
    return best;
}

/*
 * A connection alone proves little, since a pool lends it to others. So the figure must show that
 * the write came from the old read, or else nobody may have read the stock since it last changed.
 */
static bool is_stale_in_hold(const Stock *stock, const OpenHold *hold, const StockUpdate *write)
{
    if (hold->first_version == stock->version)
        return false;
    bool fits = follows_from(stock, hold->seen.update.figure_read, write->figure_written);
    if (fits && stock->figure != UNKNOWN_FIGURE && write->figure_written >= stock->figure)
        return true;
    bool is_own = is_own_connection(hold, &write->client);
    return hold->last_version != stock->version &&
           (!stock->read_line || (is_own && family_is_serial(hold->key->family)));
}

static bool is_stale_alone(const Stock *stock, const Attempted *read, const StockUpdate *write)
{
    return read->version != stock->version &&
           follows_from(stock, read->figure, write->figure_written) &&
           (!stock->read_line || write->figure_written == stock->figure);
}

/* Fills in the read that the write rests on, and whether a later write has outdated it. */
static void find_read(Traffic *traffic, Stock *stock, StockUpdate *write, bool may_be_stale)
{
    Attempted *read = attempts_find(&traffic->stock_reads, stock->id, write->client.id);
    bool has_read = read && read->unused > 0;
    if (has_read)
        read->unused--;
    OpenHold *hold = writing_hold(stock, write);
    if (!hold && has_read) {
        write->read = read->last;
        write->figure_read = read->figure;
        write->hold = read->hold;
        write->is_stale = may_be_stale && read->last.line >= traffic->gap.line &&
                          is_stale_alone(stock, read, write);
        /* It may be a larger sale than any so far, or a figure copied from another store. */
        bool is_lower = write->figure_written < read->figure || read->figure == UNKNOWN_FIGURE;
        if (may_be_stale && read->last.line >= traffic->gap.line && !write->is_stale && is_lower &&
            read->version != stock->version && !stock->read_line && !traffic->counts.doubtful_write)
            traffic->counts.doubtful_write = write->written.line;
    }
    if (!hold)
        return;

    write->is_stale = may_be_stale && hold->seen.update.read.line >= traffic->gap.line &&
                      is_stale_in_hold(stock, hold, write);
    write->read = hold->seen.update.read;
    write->figure_read = hold->seen.update.figure_read;
    write->hold = hold->seen.number;
    hold->seen.update = *write;
    hold->seen.is_witness |= write->is_stale || stock->readers.length > 1;
    stock_forget_reader(hold);
}

/* A client gives back at once, so a stock that rests below 0 was oversold. */
static void report_below_zero(const Traffic *traffic, const Stock *stock)
{
    const TrafficListener *listener = &traffic->options.listener;
    bool may_be_put_back = stock->is_put_back && !stock->below_zero.is_blind &&
                           traffic->now.at - stock->last.written.at <= SECOND;
    if (stock->below_zero.written.line && !may_be_put_back && listener->below_zero)
        listener->below_zero(listener->context, stock->name, &stock->below_zero);
}

/* Whether the write gives back just what its host took beyond 0, which a restock does not. */
static bool puts_back(Traffic *traffic, const Stock *stock, const StockUpdate *write)
{
    if (write->is_blind || write->figure_written == UNKNOWN_FIGURE ||
        stock->figure == UNKNOWN_FIGURE || MIN(stock->figure, write->figure_written) >= 0)
        return false;
    int64_t change = write->figure_written - stock->figure;
    Attempted *takes = attempts_enter(&traffic->stock_reads, stock->id,
                                      write->client.host + (uint64_t)ABS(change));
    bool gives_back = change > 0 && takes->unused > 0;
    takes->last = write->written;
    takes->unused = MIN(takes->unused, INT32_MAX - 1) + (change < 0) - gives_back;
    return gives_back;
}

static void watch_zero(Traffic *traffic, Stock *stock, const StockUpdate *write)
{
    bool was_below = stock->below_zero.written.line != 0;
    bool is_below = write->figure_written < 0 && write->figure_written != UNKNOWN_FIGURE;
    bool is_put_back = puts_back(traffic, stock, write);
    stock->is_put_back |= is_put_back;
    if (was_below && !is_below) {
        if (!is_put_back || stock->below_zero.is_blind)
            report_below_zero(traffic, stock);
        stock->below_zero = (StockUpdate){0};
    } else if (is_below && !was_below) {
        stock->below_zero = *write;
    }
}

static void note_write(Traffic *traffic, Stock *stock, StockUpdate write, bool may_be_stale)
{
    const TrafficListener *listener = &traffic->options.listener;
    find_read(traffic, stock, &write, may_be_stale && write.is_blind);
    if (write.is_stale && listener->lost_update)
        listener->lost_update(listener->context, stock->name, &write, &stock->last);
    bool is_known = stock->figure != UNKNOWN_FIGURE && write.figure_written != UNKNOWN_FIGURE;
    if (is_known && write.hold && write.figure_read == stock->figure)
        stock->largest_sale = MAX(stock->largest_sale, stock->figure - write.figure_written);
    watch_zero(traffic, stock, &write);
    stock->figure = write.figure_written;
    stock->last = write;
    stock->version++;
    stock->read_line = 0;
}

void stock_apply(Traffic *traffic, int db, const Operation *operation, const Caller *caller,
                 Spot spot)
{
    OperationKind kind = operation->kind;
    bool sets = kind == OP_SET || kind == OP_SET_FIELD;
    bool changes = sets || kind == OP_ADD || kind == OP_DELETE || kind == OP_ALTER;
    Stock *stock = changes || kind == OP_GET ? stock_of(traffic, db, operation) : NULL;
    if (!stock)
        return;
    if (MAX(traffic->gap.line, traffic->flushes[db % DATABASES].line) > stock->last_line)
        stock->figure = UNKNOWN_FIGURE;
    stock->last_line = spot.line;
    if (kind == OP_GET) {
        note_reads(traffic, stock, operation, &caller->client, spot);
        return;
    }
    if (operation->condition == IF_ABSENT)
        return;

    StockUpdate write = {.written = spot,
                         .figure_read = UNKNOWN_FIGURE,
                         .figure_written = UNKNOWN_FIGURE,
                         .is_blind = sets,
                         .client = caller->client};
    int64_t expected = 0;
    if (operation->condition == IF_EQUAL && bytes_to_integer(operation->expected, &expected) &&
        stock->figure != UNKNOWN_FIGURE && expected != stock->figure)
        return;
    if (sets && (operation->condition < IF_EQUAL || stock->figure != UNKNOWN_FIGURE))
        bytes_to_integer(operation->value, &write.figure_written);
    if (kind == OP_ADD && stock->figure != UNKNOWN_FIGURE && ABS(stock->figure) < FOREVER)
        write.figure_written = stock->figure + operation->change;
    traffic->counts.has_unknown_stock |= kind == OP_ADD && stock->figure == UNKNOWN_FIGURE;
    bool is_read_in_same_script = stock->read_line > caller->spot.line;
    note_write(traffic, stock, write, !is_read_in_same_script && operation->condition < IF_EQUAL);
}

void stock_finish(const Traffic *traffic)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, traffic->stocks);
    for (void *stock = NULL; g_hash_table_iter_next(&each, &stock, NULL);)
        report_below_zero(traffic, stock);
}
