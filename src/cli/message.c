#include "cli/message.h"

#include "base/text.h"

#include <cJSON.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define NO_MEMORY "out of memory; use fewer buyers, purchases or --jobs, or allow it more memory"

/* A message may quote a value of any length. Its place is at its start, and its fix at its end. */
enum { KEPT_AT_EACH_END = 1500 };

static char *replaced(const char *text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex =
        g_regex_new(pattern, G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_DOTALL, 0, NULL);
    char *result = g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
    return result ? result : g_strdup("");
}

char *without_passwords(const char *address)
{
    g_autofree char *rest =
        replaced(address, "^(\\w+://)?([^:/@]*:)?(?!/[^:]*$).*@", "\\1\\2PASSWORD@");
    return replaced(rest, "(pass(?:word)?\\s*=\\s*)('(\\\\.|[^'])*'|[^&\\s]*)", "\\1PASSWORD");
}

void message_print(const GError *error)
{
    g_autoptr(GString) text = g_string_new(error->message);
    if (text->len > 2 * (size_t)KEPT_AT_EACH_END) {
        g_string_erase(text, KEPT_AT_EACH_END, (gssize)text->len - 2 * (gssize)KEPT_AT_EACH_END);
        g_string_insert(text, KEPT_AT_EACH_END, " ... ");
    }
    /* A URL that was typed in the wrong place comes back in the message that refuses it. */
    g_autofree char *discreet =
        replaced(text->str, "(://[^:/@\\s\\[]*:)[^\\s\"]*@", "\\1PASSWORD@");
    g_autofree char *printable = text_printable(discreet);
    fprintf(stderr, "flashlock: %s\n", printable);
}

/* Without stdio, which may need memory, and without exit, since other threads are still at work. */
G_NORETURN static void leave(const char *why)
{
    const char *const parts[] = {"\nflashlock: ", why, "\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        G_GNUC_UNUSED ssize_t written = write(STDERR_FILENO, parts[i], strlen(parts[i]));
    }
    _exit(EXIT_NO_ANSWER);
}

static void on_fatal_log(G_GNUC_UNUSED const char *domain, G_GNUC_UNUSED GLogLevelFlags level,
                         const char *text, G_GNUC_UNUSED void *data)
{
    leave(strstr(text, "failed to allocate") ? NO_MEMORY : text);
}

/* GLib's slices and its printf skip the log, and abort at once. */
static void on_abort(int number)
{
    if (errno == ENOMEM)
        leave(NO_MEMORY);
    raise(number); /* Otherwise `kill -ABRT` would do nothing. */
}

void message_on_fatal_errors(void)
{
    GLogLevelFlags fatal = G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL | G_LOG_FLAG_RECURSION;
    g_log_set_handler("GLib", fatal, on_fatal_log, NULL);
    g_log_set_handler(G_LOG_DOMAIN, fatal, on_fatal_log, NULL);
    sigaction(SIGABRT, &(struct sigaction){.sa_handler = on_abort, .sa_flags = SA_RESETHAND}, NULL);
    cJSON_InitHooks(&(cJSON_Hooks){g_malloc, g_free});
}
