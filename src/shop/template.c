#include "shop/template.h"

#include "base/list.h"
#include "base/text.h"

#include <string.h>

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

static const char *const slot_names[SLOT_COUNT + 1] = {"stock",   "buyer",    "request",
                                                       "product", "quantity", NULL};
static const char *const slot_variables[SLOT_COUNT] = {"STOCK", "BUYER", "REQUEST", "PRODUCT",
                                                       "QUANTITY"};

static void append_escaped(GString *text, const char *value, Syntax syntax)
{
    if (syntax == SYNTAX_URL) {
        g_string_append_uri_escaped(text, value, NULL, FALSE);
        return;
    }
    for (const unsigned char *at = (const unsigned char *)value; *at; at++) {
        if (syntax == SYNTAX_JSON && (*at == '"' || *at == '\\'))
            g_string_append_printf(text, "\\%c", *at);
        else if (syntax == SYNTAX_JSON && *at < ' ')
            g_string_append_printf(text, "\\u%04x", *at);
        else if (syntax == SYNTAX_HEADER && *at < ' ')
            g_string_append_printf(text, "%%%02X", *at);
        else if (syntax == SYNTAX_XML && strchr("<>&\"'", *at))
            g_string_append_printf(text, "&#%d;", *at);
        else
            g_string_append_c(text, (char)*at);
    }
}

/* ---- Secrets ---- */

struct Secrets {
    GHashTable *shown_as; /* for each way of writing each value */
};

Secrets *secrets_new(void)
{
    Secrets *secrets = g_new(Secrets, 1);
    secrets->shown_as = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return secrets;
}

void secrets_free(Secrets *secrets)
{
    g_hash_table_unref(secrets->shown_as);
    g_free(secrets);
}

/* A service may echo a value just as it was sent. */
void secrets_add(Secrets *secrets, const char *value, const char *shown_as)
{
    for (Syntax syntax = SYNTAX_PLAIN; *value && syntax < SYNTAX_SHELL; syntax++) {
        GString *written = g_string_new(NULL);
        append_escaped(written, value, syntax);
        g_hash_table_insert(secrets->shown_as, g_string_free(written, FALSE), g_strdup(shown_as));
    }
}

/* The longest secret that the text begins with, or NULL. One that is cut off counts too. */
static const char *secret_at(const Secrets *secrets, const char *text)
{
    enum { SHORTEST_PART = 8 };
    const char *found = NULL;
    GHashTableIter all;
    g_hash_table_iter_init(&all, secrets->shown_as);
    for (void *key; g_hash_table_iter_next(&all, &key, NULL);) {
        size_t length = strnlen(text, strlen(key));
        bool is_enough = length == strlen(key) || length >= SHORTEST_PART;
        if (is_enough && strncmp(text, key, length) == 0 && (!found || strlen(key) > strlen(found)))
            found = key;
    }
    return found;
}

char *secrets_quote(const Secrets *secrets, const char *text, size_t longest)
{
    g_autoptr(GString) quote = g_string_new(NULL);
    while (*text && quote->len < longest) {
        const char *secret = secret_at(secrets, text);
        if (secret)
            g_string_append(quote, g_hash_table_lookup(secrets->shown_as, secret));
        else if (!g_ascii_isspace(*text))
            g_string_append_c(quote, *text);
        else if (quote->len && quote->str[quote->len - 1] != ' ')
            g_string_append_c(quote, ' ');
        text += secret ? strnlen(text, strlen(secret)) : 1;
    }
    g_string_append(quote, *text ? "..." : "");
    return text_printable(g_strchomp(quote->str));
}

/* ---- Templates ---- */

/* A place in the fixed text at which a value goes. */
typedef struct {
    size_t at;
    Slot slot;
} Gap;

struct Template {
    Syntax syntax;
    GString *fixed;
    GArray *gaps;
    unsigned uses; /* a bit for each slot */
    char quote;    /* the shell's quote that is open at the end of `fixed`, or 0 */
};

void template_free(Template *template)
{
    if (!template)
        return;
    g_string_free(template->fixed, TRUE);
    g_array_unref(template->gaps);
    g_free(template);
}

static void add_variable(Template *template, const char *name)
{
    const char *open = template->quote == '\'' ? "'\"" : template->quote ? "" : "\"";
    const char *close = template->quote == '\'' ? "\"'" : open;
    g_string_append_printf(template->fixed, "%s${%s}%s", open, name, close);
}

static bool add_secret(Template *template, const char *name, Secrets *secrets, GError **error)
{
    const char *value = g_getenv(name);
    if (!value)
        return bad_input(error, "{env:%s} is not in the environment; set %s", name, name);
    g_autofree char *shown_as = g_strdup_printf("{env:%s}", name);
    secrets_add(secrets, value, shown_as);
    if (template->syntax == SYNTAX_SHELL)
        add_variable(template, name);
    else
        append_escaped(template->fixed, value, template->syntax);
    return true;
}

static bool add_named(Template *template, const char *name, GError **error)
{
    for (Slot slot = 0; slot < SLOT_COUNT; slot++) {
        if (g_ascii_strcasecmp(name, slot_names[slot]) != 0)
            continue;
        template->uses |= 1U << slot;
        if (template->syntax == SYNTAX_SHELL)
            add_variable(template, slot_variables[slot]);
        else
            g_array_append_val(template->gaps, ((Gap){template->fixed->len, slot}));
        return true;
    }
    const char *nearest = template->syntax == SYNTAX_SHELL ? NULL : text_nearest(name, slot_names);
    if (nearest)
        return bad_input(error, "{%s} is not a placeholder; did you mean {%s}?", name, nearest);
    g_string_append_printf(template->fixed, "{%s}", name);
    return true;
}

/* Returns how many characters it took. */
static size_t add_character(Template *template, const char *text)
{
    bool is_shell = template->syntax == SYNTAX_SHELL;
    bool is_pair =
        (*text == '\\' && text[1] && template->quote != '\'') || (*text == '$' && text[1] == '{');
    size_t length = is_shell && is_pair ? 2 : 1;
    if (is_shell && (*text == '"' || *text == '\'') && !template->quote)
        template->quote = *text;
    else if (*text == template->quote)
        template->quote = 0;
    g_string_append_len(template->fixed, text, (gssize)length);
    return length;
}

Template *template_new(const char *text, Syntax syntax, Secrets *secrets, GError **error)
{
    Template *template = g_new(Template, 1);
    *template = (Template){.syntax = syntax,
                           .fixed = g_string_new(NULL),
                           .gaps = g_array_new(FALSE, FALSE, sizeof(Gap))};
    while (*text) {
        bool is_secret = g_ascii_strncasecmp(text, "{env:", strlen("{env:")) == 0;
        const char *start = text + (is_secret ? strlen("{env:") : 1);
        size_t length = *text == '{' ? strspn(start, NAME_CHARACTERS) : 0;
        if (!length || start[length] != '}') {
            text += add_character(template, text);
            continue;
        }
        g_autofree char *name = g_strndup(start, length);
        if (is_secret ? !add_secret(template, name, secrets, error)
                      : !add_named(template, name, error)) {
            template_free(template);
            return NULL;
        }
        text = start + length + 1;
    }
    return template;
}

bool template_uses(const Template *template, Slot slot)
{
    return template && template->uses >> slot & 1;
}

void template_append(const Template *template, const SlotValues *values, GString *text)
{
    size_t done = 0;
    list_each(const Gap, gap, template->gaps) {
        g_string_append_len(text, template->fixed->str + done, (gssize)(gap->at - done));
        append_escaped(text, values->of[gap->slot] ? values->of[gap->slot] : "", template->syntax);
        done = gap->at;
    }
    g_string_append(text, template->fixed->str + done);
}

GStrv slots_to_environment(const SlotValues *values, GStrv environment)
{
    for (Slot slot = 0; slot < SLOT_COUNT; slot++)
        if (values->of[slot])
            environment =
                g_environ_setenv(environment, slot_variables[slot], values->of[slot], TRUE);
    return environment;
}
