/* One page that works offline: the template, with the style sheets, scripts and report put in. */
#include "render/render.h"

#include "base/embedded.h"
#include "result/words.h"

extern const TextFile render_page_template_html, render_page_main_js;

/* Every file of the page that has this suffix, but for main.js, which must come last. */
static GString *join_files(const char *suffix)
{
    GString *text = g_string_new(NULL);
    for (const TextFile *const *file = embedded_files; *file; file++)
        if (g_str_has_prefix((*file)->path, "src/render/page/") &&
            g_str_has_suffix((*file)->path, suffix) && *file != &render_page_main_js)
            g_string_append(text, (*file)->text);
    return text;
}

/* The modules become one, which has no need of their imports or their JSDoc. */
static char *join_scripts(void)
{
    g_autoptr(GString) text = g_string_append(join_files(".js"), render_page_main_js.text);
    g_autoptr(GRegex) needless = g_regex_new("^import [^;]*;\n|^ */\\*\\*.*?\\*/\n",
                                             G_REGEX_MULTILINE | G_REGEX_DOTALL, 0, NULL);
    return g_regex_replace_literal(needless, text->str, -1, 0, "", 0, NULL);
}

/* How the Content-Security-Policy names the only script and style that may apply. */
static char *policy_hash(const char *text)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    guint8 digest[32];
    gsize length = sizeof digest;
    g_checksum_update(checksum, (const guchar *)text, -1);
    g_checksum_get_digest(checksum, digest, &length);
    return g_base64_encode(digest, length);
}

/* With no "<" left in it, no text of the user's can end the element that holds it. */
static char *inert_json(const char *json)
{
    g_auto(GStrv) pieces = g_strsplit(json, "<", -1);
    return g_strjoinv("\\u003c", pieces);
}

static char *words_text(void)
{
    cJSON *words = words_to_json();
    g_autofree char *text = cJSON_PrintUnformatted(words);
    cJSON_Delete(words);
    return inert_json(text);
}

char *render_html(const Report *report)
{
    g_autoptr(GString) style = join_files(".css");
    g_autofree char *script = join_scripts(), *words = words_text();
    g_autofree char *report_json = report_to_json(report), *json = inert_json(report_json);
    g_autofree char *style_hash = policy_hash(style->str), *script_hash = policy_hash(script);

    GString *page = g_string_new(render_page_template_html.text);
    g_string_replace(page, "{{style-hash}}", style_hash, 1);
    g_string_replace(page, "{{script-hash}}", script_hash, 1);
    g_string_replace(page, "{{style}}", style->str, 1);
    g_string_replace(page, "{{script}}", script, 1);
    g_string_replace(page, "{{words}}", words, 1);
    g_string_replace(page, "{{report}}", json, 1); /* last, since it may hold any of these marks */
    return g_string_free(page, FALSE);
}
