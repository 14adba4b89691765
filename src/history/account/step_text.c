#include "history/account/step_text.h"

void tell(const Context *context, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(context->step_text->text, format, arguments);
    va_end(arguments);
}

void tell_tone(const Context *context, Tone tone, int32_t other)
{
    context->step_text->tone = MAX(context->step_text->tone, tone);
    if (other)
        context->step_text->other = other;
}

void tell_holds(const Context *context, HoldList holds, const char *one, const char *many)
{
    if (holds.count == 1)
        tell(context, "hold %d %s", holds.first[0], one);
    else if (holds.count == 2)
        tell(context, "holds %d and %d %s", holds.first[0], holds.first[1], many);
    else
        tell(context, "hold %d and %s others %s", holds.first[0], count_text(holds.count - 1).text,
             many);
    tell_tone(context, TONE_WARNING, holds.first[0]);
}
