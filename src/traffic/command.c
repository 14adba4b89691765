#include "traffic/command.h"

#include <fnmatch.h>
#include <string.h>

static uint64_t mix(uint64_t hash, uint64_t piece)
{
    hash = (hash ^ piece) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

uint64_t bytes_hash(Bytes bytes, uint64_t seed)
{
    uint64_t hash = mix(mix(1, seed), bytes.length), piece = 0;
    size_t at = 0;
    for (; at + sizeof piece <= bytes.length; at += sizeof piece) {
        memcpy(&piece, bytes.text + at, sizeof piece);
        hash = mix(hash, piece);
    }
    for (piece = 0; at < bytes.length; at++)
        piece = piece << 8 | (uint8_t)bytes.text[at];
    return mix(mix(hash, piece), 0) | UINT64_C(1) << 63;
}

TrafficClient traffic_client(Bytes address)
{
    Bytes host = address;
    while (host.length && host.text[host.length - 1] != ':')
        host.length--;
    TrafficClient client = {.id = bytes_hash(address, 0), .host = bytes_hash(host, 0)};
    memcpy(client.address.text, address.text, MIN(address.length, sizeof client.address - 1));
    return client;
}

bool bytes_to_integer(Bytes bytes, int64_t *value)
{
    enum { MOST_DIGITS = 18 };
    size_t first = bytes.length && bytes.text[0] == '-';
    if (bytes.length == first || bytes.length - first > MOST_DIGITS)
        return false;
    int64_t sum = 0;
    for (size_t i = first; i < bytes.length; i++) {
        if (!g_ascii_isdigit(bytes.text[i]))
            return false;
        sum = sum * 10 + (bytes.text[i] - '0');
    }
    *value = first ? -sum : sum;
    return true;
}

bool bytes_match(Bytes bytes, const char *const *globs)
{
    for (; globs && *globs; globs++) {
        /* Most keys differ within the glob's plain start, which is much cheaper to compare. */
        size_t same = 0;
        while ((*globs)[same] && (*globs)[same] == bytes.text[same])
            same++;
        bool may_match = strcspn(*globs, "*?[\\") <= same;
        if (may_match && fnmatch(*globs, bytes.text, 0) == 0)
            return true;
    }
    return false;
}

enum { MOST_GLOBS_IN_SET = 64 };

void globs_add_matching(GlobSet *set, const char *const *globs, Bytes bytes)
{
    for (int i = 0; globs && i < MOST_GLOBS_IN_SET && globs[i]; i++)
        if (!(*set >> i & 1) && bytes_match(bytes, (const char *[]){globs[i], NULL}))
            *set |= (GlobSet)1 << i;
}

const char *globs_first_outside(GlobSet set, const char *const *globs)
{
    for (int i = 0; globs && i < MOST_GLOBS_IN_SET && globs[i]; i++)
        if (!(set >> i & 1))
            return globs[i];
    return NULL;
}
