#include "study/own_lock.h"

#include "lock/own_call.h"
#include "scenario/document.h"
#include "study/own_trial.h"
#include "world/virtual/lua/syntax.h"

#include <string.h>

static const char *const file_names[OWN_SCRIPT_COUNT + 1] = {
    [OWN_ACQUIRE] = "acquire.lua", [OWN_RELEASE] = "release.lua", [OWN_RENEW] = "renew.lua"};

void own_lock_free(OwnLock *own)
{
    for (size_t i = 0; i < OWN_SCRIPT_COUNT; i++) {
        g_free((char *)own->scripts[i].path);
        g_free((char *)own->scripts[i].text);
        call_clear(&own->calls[i]);
    }
    g_free(own->calls_path);
    g_free(own->command);
    g_free(own->folder);
    g_free(own);
}

OwnLock *own_lock_from_command(const char *command, GError **error)
{
    if (!command[strspn(command, " \t")]) {
        error_set(error, EXIT_BAD_INPUT, "it is empty; write one like 'python3 adapter.py'");
        return NULL;
    }
    OwnLock *own = g_new0(OwnLock, 1);
    own->command = g_strdup(command);
    return own;
}

static bool exists(const char *path)
{
    return g_file_test(path, G_FILE_TEST_EXISTS) || g_file_test(path, G_FILE_TEST_IS_SYMLINK);
}

bool own_check_file_name(const char *folder, const char *wanted, GError **error)
{
    g_autofree char *path = g_build_filename(folder, wanted, NULL);
    if (exists(path))
        return true;
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *lower = g_ascii_strdown(name, -1);
        g_autofree char *as_text = g_strconcat(wanted, ".txt", NULL);
        if (g_str_equal(lower, wanted) || g_str_equal(lower, as_text))
            return bad_input(error, "%s holds %s; name it %s", folder, name, wanted);
    }
    return true;
}

bool own_script_read(const char *folder, const char *name, TextFile *script, GError **error)
{
    static const DocumentKind kind = {.largest = 1 << 20,
                                      .if_unreadable = "save the script there",
                                      .if_too_large = "check that it is a Redis script"};
    script->path = g_build_filename(folder, name, NULL);
    if (!exists(script->path))
        return own_check_file_name(folder, name, error);
    script->text = document_read_text(script->path, &kind, error);
    if (!script->text)
        g_prefix_error(error, "%s: ", script->path);
    return script->text && script_check_syntax(script, error);
}

static bool read_script(const char *folder, OwnScript which, Script *script, GError **error)
{
    return own_script_read(folder, file_names[which], script, error) &&
           (script->text || which == OWN_RENEW ||
            bad_input(error,
                      "there is no %s; the folder needs acquire.lua, release.lua and, if the "
                      "lock renews, renew.lua",
                      script->path));
}

static bool read_calls(OwnLock *own, GError **error)
{
    const char *names[OWN_SCRIPT_COUNT + 1] = {0};
    for (OwnScript which = 0; which < OWN_SCRIPT_COUNT; which++)
        names[which] = own_call_kinds[which].name;
    g_autoptr(cJSON) calls = calls_load(own->calls_path, names, error);
    for (OwnScript which = 0; calls && which < OWN_SCRIPT_COUNT; which++) {
        const ScriptCall *call = &own->calls[which];
        if (!call_read(calls, &own_call_kinds[which], &own->calls[which], error))
            return false;
        if (!own->scripts[which].text && cJSON_HasObjectItem(calls, call->kind->name))
            return bad_input(error, "%s: there is no %s; add that script, or remove this",
                             call->kind->name, own->scripts[which].path);
    }
    own->takes_whole_seconds = own_lock_uses(own, PLACEHOLDER_TTL_S);
    return calls != NULL;
}

OwnLock *own_lock_from_scripts(const char *folder, GError **error)
{
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR)) {
        error_set(error, EXIT_BAD_INPUT,
                  "%s is not a folder; name the one that holds acquire.lua and release.lua",
                  folder);
        return NULL;
    }
    g_autoptr(OwnLock) own = g_new0(OwnLock, 1);
    own->folder = g_strdup(folder);
    for (OwnScript which = 0; which < OWN_SCRIPT_COUNT; which++)
        if (!read_script(folder, which, &own->scripts[which], error))
            return NULL;
    own->calls_path = g_build_filename(folder, CALLS_FILE, NULL);
    if (!own_check_file_name(folder, CALLS_FILE, error))
        return NULL;
    if (!read_calls(own, error)) {
        g_prefix_error(error, "%s: ", own->calls_path);
        return NULL;
    }
    return own_lock_try(own, error) ? g_steal_pointer(&own) : NULL;
}
