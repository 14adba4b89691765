#include "cli/outputs.h"

#include "cli/command.h"
#include "cli/destination.h"
#include "render/render.h"

#include <string.h>

enum { LONGEST_NAME_IN_STEM = 40 };

typedef struct {
    const Option *option;
    Destination destination;
} Output;

struct Outputs {
    GArray *list; /* of Output */
    FILE *screen;
};

static void output_clear(void *output)
{
    g_free(((Output *)output)->destination.path);
}

void outputs_free(Outputs *outputs)
{
    if (outputs)
        g_array_unref(outputs->list);
    g_free(outputs);
}

FILE *outputs_screen(const Outputs *outputs)
{
    return outputs->screen;
}

char *outputs_stem(const Request *request)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *time = g_date_time_format(now, "%Y%m%d-%H%M%S");
    const char *source = request->operands[0];
    g_autofree char *name = source ? g_path_get_basename(source) : g_strdup("");
    name[MIN(strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_"), LONGEST_NAME_IN_STEM)] = 0;
    return g_strjoin("-", time, request->command->name, *name ? name : NULL, NULL);
}

/* The last of the list must harm neither an input nor one of the others. */
static bool check_clashes(const Outputs *outputs, const GPtrArray *inputs, GError **error)
{
    size_t last = outputs->list->len - 1;
    const Destination *place = &g_array_index(outputs->list, Output, last).destination;
    for (size_t i = 0; i < inputs->len; i++) {
        const char *input = inputs->pdata[i];
        if (destination_replaces(place, strcmp(input, "-") == 0 ? "/dev/stdin" : input))
            return bad_input(error, "%s is an input, and would be overwritten; name another file",
                             place->path);
    }
    for (size_t i = 0; i < last; i++) {
        const Output *other = &g_array_index(outputs->list, Output, i);
        if (place->stream ? place->stream == other->destination.stream
                          : destination_replaces(&other->destination, place->path))
            return bad_input(error, "--%s also writes to %s; name another file",
                             other->option->name, place->stream ? "that stream" : place->path);
    }
    return true;
}

static bool plan_one(Outputs *outputs, const Request *request, const Option *option, GError **error)
{
    g_array_append_vals(outputs->list, &(Output){.option = option}, 1);
    Destination *place = &g_array_index(outputs->list, Output, outputs->list->len - 1).destination;
    const char *path = request_value(request, option->name);
    if (!path) {
        g_autofree char *stem = outputs_stem(request);
        return destination_check_new(place, "results", stem, error);
    }
    if (!destination_check(place, path, error) || !check_clashes(outputs, request->inputs, error))
        return blame_option(option->name, error);
    if (place->stream == stdout)
        outputs->screen = stderr;
    return true;
}

Outputs *outputs_plan(const Request *request, bool keeps_report, GError **error)
{
    g_autoptr(Outputs) outputs = g_new0(Outputs, 1);
    outputs->list = list_new(sizeof(Output), output_clear);
    outputs->screen = stdout;
    list_each(const Option, option, request->options) {
        bool is_wanted = request_value(request, option->name) ||
                         (keeps_report && option->render == report_to_json);
        if (option->render && is_wanted && !plan_one(outputs, request, option, error))
            return NULL;
    }
    return g_steal_pointer(&outputs);
}

bool outputs_write(Outputs *outputs, const Report *report, GError **error)
{
    g_autofree char *story = render_text(report, style_of(outputs->screen));
    g_autoptr(GString) text = g_string_new(story);
    bool all_written = true;
    list_each(Output, output, outputs->list) {
        Destination *place = &output->destination;
        g_autofree char *content = output->option->render(report);
        if (!destination_write(place, content, all_written ? error : NULL)) {
            all_written = false;
        } else if (place->kind == DESTINATION_FILE || place->kind == DESTINATION_NEW_FILE) {
            g_autofree char *path = text_printable(place->path);
            g_string_append_printf(text, "Wrote %s\n", path);
        }
    }
    return stream_write(outputs->screen, text->str, all_written ? error : NULL) && all_written;
}
