#include "base/digest.h"

#include "base/random.h"

#include <string.h>

/* No sale lasts this long, so a later moment is the same as none. */
#define NEVER_REACHED (1000 * LONGEST_DURATION)

static uint64_t mix(uint64_t first, uint64_t second)
{
    Random random = {first + second * UINT64_C(0xd6e8feb86659fd93)};
    return random_next(&random);
}

void digest_open(Digest *digest, Micros now, Micros resolution)
{
    digest->now = now;
    digest->resolution = resolution;
    digest->expects_faults = digest->is_detailed = false;
    digest->clock = 0;
    memset(digest->of_buyer, 0, sizeof digest->of_buyer);
    digest->item = 1;
    digest->reading_count = digest->mention_count = digest->first_reading = 0;
}

void digest_add_buyer(Digest *digest, int buyer)
{
    bool has_room = !digest->is_detailed && buyer > 0 && buyer <= DIGEST_BUYERS &&
                    digest->mention_count < DIGEST_MENTIONS;
    if (has_room)
        digest->mentions[digest->mention_count++] = buyer;
    digest_add(digest, has_room ? -1 : buyer);
}

void digest_add_moment(Digest *digest, Micros moment)
{
    Micros left = MAX(moment - digest->now, 0);
    digest_add(digest,
               left < NEVER_REACHED ? (left + digest->resolution / 2) / digest->resolution : -1);
}

/* The moment that a number stands for, if it is near the clock in s, ms or us. Otherwise 0. */
static Micros as_clock_reading(const Digest *digest, int64_t number)
{
    for (Micros unit = 1; unit <= SECOND; unit *= 1000) {
        int64_t clock = digest->clock / unit;
        if (number > clock - clock / 8 && number < clock + clock / 8)
            return number * unit;
    }
    return 0;
}

void digest_add_number(Digest *digest, int64_t number)
{
    enum { LEAST_READING = 1000000000 };
    Micros value = number < LEAST_READING ? 0 : as_clock_reading(digest, number);
    if (!value || digest->reading_count == DIGEST_READINGS) {
        digest_add(digest, number);
        return;
    }
    digest_add(digest, -2);
    digest->readings[digest->reading_count++] = (ClockReading){value, digest->item, 0};
}

void digest_add_text(Digest *digest, const char *text, size_t length)
{
    enum { PREFIX = sizeof OWNER_PREFIX - 1, MOST_DIGITS = 18 };
    for (size_t at = 0; at < length;) {
        size_t start = at;
        int64_t number = 0;
        for (; at < length && at - start < MOST_DIGITS && g_ascii_isdigit(text[at]); at++)
            number = number * 10 + text[at] - '0';
        if (at == start) {
            digest_add(digest, text[at++]);
            continue;
        }
        digest_add(digest, (int64_t)(at - start));
        if (start >= PREFIX && at - start == 1 &&
            memcmp(text + start - PREFIX, OWNER_PREFIX, PREFIX) == 0)
            digest_add_buyer(digest, (int)number);
        else
            digest_add_number(digest, number);
    }
    digest_add(digest, -3);
}

void digest_end_item(Digest *digest)
{
    digest->of_buyer[0] += mix(digest->item, 0);
    for (int i = 0; i < digest->mention_count; i++)
        digest->of_buyer[digest->mentions[i]] += mix(digest->item, (uint64_t)i + 1);
    for (int i = digest->first_reading; i < digest->reading_count; i++) {
        digest->readings[i].place += digest->item;
        digest->readings[i].buyer = digest->mention_count ? digest->mentions[0] : 0;
    }
    digest->item = 1;
    digest->mention_count = 0;
    digest->first_reading = digest->reading_count;
}

uint64_t digest_close(Digest *digest)
{
    for (int i = 0; i < digest->reading_count; i++) {
        const ClockReading *reading = &digest->readings[i];
        uint64_t rank = 0;
        for (int other = 0; other < digest->reading_count; other++)
            rank += digest->readings[other].value < reading->value;
        digest->of_buyer[reading->buyer] += mix(reading->place, rank);
    }
    uint64_t hash = digest->of_buyer[0];
    for (int buyer = 1; buyer <= DIGEST_BUYERS; buyer++)
        hash += mix(digest->of_buyer[buyer], 0);
    return hash;
}
