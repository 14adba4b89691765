/* The bytes of a text file as UTF-8. Only a byte-order mark can name another encoding. */
#pragma once

#include "base/error.h"

typedef struct {
    bool has_begun;
    const char *charset; /* that the byte-order mark named; NULL leaves the bytes as they are */
} Decoder;

/* Moves `bytes` to the end of `text`. A character that is cut in two stays, unless `is_last`. */
bool decoder_feed(Decoder *decoder, GString *bytes, bool is_last, GString *text, GError **error);

/* The length of the byte-order mark at the start of decoded text, or 0. */
static inline size_t byte_order_mark_length(const char *text)
{
    return text[0] == '\xef' && text[1] == '\xbb' && text[2] == '\xbf' ? 3 : 0;
}
