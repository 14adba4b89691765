#include "traffic/family.h"

#include <string.h>

/* So many names under one prefix, as in lock:alice and lock:bob, show that the last part is an id.
 */
enum { MOST_SIBLINGS = 8, LONGEST_NAME = 200 };

static bool is_used_as_lock(const Family *family)
{
    if (family->admits_many)
        return false;
    if (family->was_asked_for || family->owner_releases)
        return true;
    /* A cache is also set with NX and then deleted. But it is read, and most entries are left. */
    int64_t own_reads = 2 * family->checked_releases + family->refusals + family->expiries;
    int64_t releases = family->plain_releases +
                       (family->checked_releases ? MIN(family->expiries, family->reads) : 0);
    return family->plain_releases && 2 * releases >= family->grants &&
           family->reads <= own_reads + family->grants / 2 + 1 &&
           2 * family->fills <= family->grants && 2 * family->overwrites < family->grants;
}

/* Nobody waits for a code, each has a key of its own, and a person has to type it. */
static bool looks_like_codes(const Family *family)
{
    if (family->was_asked_for || family->is_named_as_lock || !family->is_set_with_nx ||
        family->retries > family->grants / 4 || family->grants > 3 * family->keys)
        return false;
    return 2 * family->digit_attempts > family->grants + family->refusals ||
           2 * family->slow_releases > family->owner_releases + family->plain_releases;
}

bool family_is_lock(const Family *family)
{
    return is_used_as_lock(family) && !looks_like_codes(family);
}

bool family_may_be_codes(const Family *family)
{
    return is_used_as_lock(family) && looks_like_codes(family);
}

bool family_is_pooled(const Family *family)
{
    return 50 * family->other_connection > family->same_connection;
}

bool family_is_serial(const Family *family)
{
    enum { ENOUGH = 10 };
    return !family_is_pooled(family) && !family->own_refusals && family->refusals >= ENOUGH &&
           family->same_connection >= ENOUGH;
}

bool family_may_tidy(const Family *family)
{
    return family->tidyings || !family->retries;
}

bool family_shares_owner(const Family *family)
{
    return family->repeated_owners >= 2 && 20 * family->repeated_owners >= family->refusals;
}

char *family_guarded_name(const Family *family)
{
    enum { SHORTEST = 4, LONGEST = 16 };
    if (family->keys > 1 && strchr(family->name, '*'))
        return g_strdup(family->name);
    size_t length = strspn(family->name, G_CSET_a_2_z G_CSET_A_2_Z);
    bool is_prefix = length <= LONGEST && family->name[length] && family->name[length] != '*';
    length = is_prefix && (uint8_t)family->name[length] < 0x80 ? length + 1 : MIN(length, SHORTEST);
    return g_strdup_printf("%.*s*", (int)length, family->name);
}

static void free_family(void *family)
{
    g_free(((Family *)family)->name);
    g_free(family);
}

void families_init(Families *families)
{
    *families = (Families){
        .all = g_ptr_array_new_with_free_func(free_family),
        .by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .children = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .name = g_string_new(NULL),
    };
}

void families_clear(Families *families)
{
    g_ptr_array_unref(families->all);
    g_hash_table_unref(families->by_name);
    g_hash_table_unref(families->children);
    g_string_free(families->name, TRUE);
}

/* The next run of letters and digits from `*at`, and whether it is an id. Bytes that are not ASCII
 * count as letters. */
static Bytes next_token(Bytes key, size_t *at, bool *is_id)
{
    enum { SHORTEST_HEX = 8 };
    size_t start = *at, digits = 0, hex = 0;
    for (; *at < key.length && (g_ascii_isalnum(key.text[*at]) || key.text[*at] & 0x80); ++*at) {
        digits += g_ascii_isdigit(key.text[*at]);
        hex += g_ascii_isxdigit(key.text[*at]);
    }
    Bytes token = {key.text + start, *at - start};
    *is_id = digits || (hex == token.length && hex >= SHORTEST_HEX);
    return token;
}

/* Each id becomes *, and so does all that lies between two ids in one part, as in a UUID. */
static void generalise(Bytes key, GString *name)
{
    size_t after_id = 0;
    g_string_truncate(name, 0);
    for (size_t at = 0; at < key.length && name->len < LONGEST_NAME; at++) {
        bool is_id = false;
        Bytes token = next_token(key, &at, &is_id);
        if (!is_id)
            g_string_append_len(name, token.text, (gssize)MIN(token.length, LONGEST_NAME));
        else if (after_id)
            g_string_truncate(name, after_id);
        else
            after_id = g_string_append_c(name, '*')->len;
        if (at < key.length)
            g_string_append_c(name, g_ascii_isprint(key.text[at]) ? key.text[at] : '?');
        if (key.text[at] == ':')
            after_id = 0;
    }
}

/* Widens the name if its prefix has too many families, and else counts it as one more. */
static void mind_siblings(Families *families, GString *name)
{
    size_t length = name->len;
    while (length && !strchr(":/", name->str[length - 1]))
        length--;
    if (!length) {
        length = name->len;
        while (length && !strchr("_-.", name->str[length - 1]))
            length--;
    }
    if (!length || strchr(name->str + length, '*'))
        return;
    char *prefix = g_strndup(name->str, length);
    int count = GPOINTER_TO_INT(g_hash_table_lookup(families->children, prefix));
    g_hash_table_insert(families->children, prefix, GINT_TO_POINTER(MIN(count + 1, MOST_SIBLINGS)));
    if (count == MOST_SIBLINGS)
        g_string_append_c(g_string_truncate(name, length), '*');
}

Family *families_find(Families *families, Bytes key)
{
    GString *name = families->name;
    generalise(key, name);
    Family *family = g_hash_table_lookup(families->by_name, name->str);
    if (family)
        return family;
    if (families->all->len < MOST_FAMILIES)
        mind_siblings(families, name);
    else
        g_string_assign(name, "*");
    family = g_hash_table_lookup(families->by_name, name->str);
    if (family)
        return family;
    family = g_new(Family, 1);
    *family = (Family){.name = text_printable(name->str), .index = (int)families->all->len};
    family->is_named_as_lock =
        g_regex_match_simple("(?<!un|b|c)lock|mutex", name->str, G_REGEX_CASELESS | G_REGEX_RAW, 0);
    g_ptr_array_add(families->all, family);
    g_hash_table_insert(families->by_name, g_strdup(name->str), family);
    return family;
}

uint64_t key_subject(Bytes key)
{
    uint64_t ids = 0;
    Bytes last = {"", 0};
    for (size_t at = 0; at < key.length; at++) {
        bool is_id = false;
        Bytes token = next_token(key, &at, &is_id);
        ids = is_id ? bytes_hash(token, ids) : ids;
        last = token.length ? token : last;
    }
    return ids ? ids : bytes_hash(last, 0);
}
