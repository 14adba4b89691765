#include "world/virtual/redis/dict.h"

enum { FIRST_BUCKET_COUNT = 8 };

static uint64_t stir(uint64_t hash, uint64_t bytes)
{
    hash = (hash ^ bytes) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ (hash >> 32);
}

static uint64_t four_bytes(const char *text)
{
    uint32_t bytes;
    memcpy(&bytes, text, sizeof bytes);
    return bytes;
}

/* Four bytes at a time, since few names are shorter and many are little longer. */
static uint32_t hash_of(Word name)
{
    uint64_t hash = name.length;
    if (name.length < 4) {
        for (size_t i = 0; i < name.length; i++)
            hash = hash << 8 | (unsigned char)name.text[i];
    } else {
        for (size_t i = 0; i + 4 < name.length; i += 4)
            hash = stir(hash, four_bytes(name.text + i));
        hash ^= four_bytes(name.text + name.length - 4);
    }
    return (uint32_t)stir(stir(hash, 0), 0);
}

static Item **bucket_of(const Dict *dict, uint32_t hash)
{
    return &dict->buckets[hash & (dict->bucket_count - 1)];
}

static void put_in_bucket(Dict *dict, Item *item)
{
    Item **bucket = bucket_of(dict, item->hash);
    item->next_in_bucket = *bucket;
    *bucket = item;
}

static void grow(Dict *dict, Pool *pool)
{
    Dict old = *dict;
    dict->bucket_count = MAX(2 * old.bucket_count, FIRST_BUCKET_COUNT);
    size_t size = dict->bucket_count * sizeof(Item *);
    dict->buckets = memset(pool_take(pool, size), 0, size);
    for (uint32_t i = 0; i < old.bucket_count; i++) {
        for (Item *item = old.buckets[i], *next; item; item = next) {
            next = item->next_in_bucket;
            put_in_bucket(dict, item);
        }
    }
    dict_release(&old, pool);
}

Item *dict_find(const Dict *dict, Word name)
{
    if (dict->count == 0)
        return NULL;
    uint32_t hash = hash_of(name);
    Item *item = *bucket_of(dict, hash);
    while (item && (item->hash != hash || !word_equals(item->name, name)))
        item = item->next_in_bucket;
    return item;
}

void dict_add(Dict *dict, Pool *pool, Item *item)
{
    if (dict->count++ == dict->bucket_count)
        grow(dict, pool);
    item->hash = hash_of(item->name);
    put_in_bucket(dict, item);
}

void dict_remove(Dict *dict, Item *item)
{
    Item **link = bucket_of(dict, item->hash);
    while (*link != item)
        link = &(*link)->next_in_bucket;
    *link = item->next_in_bucket;
    dict->count--;
}

void dict_release(Dict *dict, Pool *pool)
{
    if (dict->buckets)
        pool_give(pool, dict->buckets, dict->bucket_count * sizeof(Item *));
    *dict = (Dict){0};
}
