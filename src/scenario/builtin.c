#include "scenario/builtin.h"

#include "base/embedded.h"
#include "base/list.h"

#include <string.h>

extern const TextFile scenarios_contents_txt;

static void builtin_clear(void *data)
{
    Builtin *builtin = data;
    g_free(builtin->name);
    g_free(builtin->topic);
}

/* Adds the file if it is a scenario that is not yet listed, and has this name, if one is given. */
static void add(GArray *list, const TextFile *file, const char *wanted, const char *topic)
{
    if (!g_str_has_prefix(file->path, "scenarios/") || !g_str_has_suffix(file->path, ".json"))
        return;
    for (size_t i = 0; i < list->len; i++)
        if (g_array_index(list, Builtin, i).text == file->text)
            return;
    const char *base = strrchr(file->path, '/') + 1;
    g_autofree char *name = g_strndup(base, strlen(base) - strlen(".json"));
    if (wanted && strcmp(name, wanted) != 0)
        return;
    Builtin builtin = {g_strdup(name), g_strdup(topic), file->text};
    g_array_append_val(list, builtin);
}

GArray *builtin_list(void)
{
    GArray *list = list_new(sizeof(Builtin), builtin_clear);
    g_auto(GStrv) lines = g_strsplit(scenarios_contents_txt.text, "\n", -1);
    const char *topic = "";
    for (char **line = lines; *line; line++) {
        if (g_str_has_prefix(g_strstrip(*line), "# "))
            topic = *line + 2;
        for (const TextFile *const *file = embedded_files; *file; file++)
            add(list, *file, *line, topic);
    }
    for (const TextFile *const *file = embedded_files; *file; file++)
        add(list, *file, NULL, "More");
    return list;
}
