#include "base/encoding.h"

bool decoder_feed(Decoder *decoder, GString *bytes, bool is_last, GString *text, GError **error)
{
    if (!decoder->has_begun)
        decoder->charset = g_str_has_prefix(bytes->str, "\xff\xfe")   ? "UTF-16LE"
                           : g_str_has_prefix(bytes->str, "\xfe\xff") ? "UTF-16BE"
                                                                      : NULL;
    decoder->has_begun |= bytes->len > 0;
    gsize used = bytes->len, length = bytes->len;
    g_autofree char *converted = NULL;
    if (decoder->charset) {
        converted = g_convert(bytes->str, (gssize)bytes->len, "UTF-8", decoder->charset, &used,
                              &length, NULL);
        if (!converted || (is_last && used < bytes->len))
            return bad_input(error, "it starts as UTF-16, but the rest is not; save it as UTF-8");
    }
    g_string_append_len(text, converted ? converted : bytes->str, (gssize)length);
    g_string_erase(bytes, 0, (gssize)used);
    return true;
}
