#include "lab/answer.h"

#include "lab/board.h"
#include "render/render.h"
#include "study/hunt/shrink.h"

#include <string.h>
#include <sys/resource.h>

enum { SALES_FOR_SHARES = 1000, MOST_JOBS = 4, SHARES_NICENESS = 5 };

struct Topic {
    const char *name;
    cJSON *(*answer)(const Question *question, Scenario *scenario, GError **error);
};

/* ---- Sales ---- */

static Report *run(const Scenario *scenario, int64_t runs, GError **error)
{
    StudyOptions options = {ENGINE_VIRTUAL, runs, .jobs = MIN(g_get_num_processors(), MOST_JOBS)};
    return study_run(scenario, &options, error);
}

static cJSON *run_to_json(const Scenario *scenario, int64_t runs, GError **error)
{
    g_autoptr(Report) report = run(scenario, runs, error);
    g_autofree char *text = report ? report_to_json(report) : NULL;
    return text ? cJSON_CreateRaw(text) : NULL;
}

static cJSON *answer_sale(G_GNUC_UNUSED const Question *question, Scenario *scenario,
                          GError **error)
{
    return run_to_json(scenario, 1, error);
}

static cJSON *answer_shares(G_GNUC_UNUSED const Question *question, Scenario *scenario,
                            GError **error)
{
    /* The page asks for one sale at the same moment, and that answer should come first. */
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + SHARES_NICENESS);
    return run_to_json(scenario, SALES_FOR_SHARES, error);
}

static cJSON *answer_page(G_GNUC_UNUSED const Question *question, Scenario *scenario,
                          GError **error)
{
    g_autoptr(Report) report = run(scenario, 1, error);
    if (!report)
        return NULL;
    g_array_set_size(report->checks, 0); /* a lesson that goes wrong has failed no test */
    g_autofree char *html = render_html(report);
    cJSON *page = cJSON_CreateObject();
    cJSON_AddStringToObject(page, "html", html);
    return page;
}

/* ---- Games ---- */

/* As a person would type it: a list of times is "0ms,1500ms". */
static char *option_text(const cJSON *value)
{
    if (!cJSON_IsArray(value))
        return value_text(value, NULL);
    if (cJSON_GetArraySize(value) == 1) /* with no comma, it would not read as a list */
        return cJSON_PrintUnformatted(value);
    GString *text = g_string_new(NULL);
    for (const cJSON *item = value->child; item; item = item->next)
        g_string_append_printf(text, "%s%s", text->len ? "," : "", item->valuestring);
    return g_string_free(text, FALSE);
}

/* Lays the case over the draft as options, so that the report's command replays it. */
static bool set_case(Draft *draft, const SearchSpace *space, Case *sale, GError **error)
{
    static const char *const names[] = {"stock",    "buyers", "purchases", "arrival", "work",
                                        "schedule", "seed",   "limit",     "store"};
    Scenario scenario = case_scenario(space, sale);
    scenario.schedule = sale->schedule ? sale->schedule : (char[]){""};
    scenario.limit = FOREVER;
    g_autoptr(cJSON) json = scenario_to_json(&scenario);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *text = option_text(cJSON_GetObjectItem(json, names[i]));
        if (!draft_set(draft, names[i], text, error))
            return false;
    }
    g_autofree char *faults = cJSON_PrintUnformatted(cJSON_GetObjectItem(json, "faults"));
    draft_forget_faults(draft);
    return draft_set(draft, "faults", faults, error);
}

/* The page shows the report of `run` itself, so no game can tell a story that does not replay. */
static cJSON *with_replay(cJSON *given, const Question *question, const Game *game, Case sale,
                          GError **error)
{
    g_autoptr(cJSON) object = given;
    if (!set_case(question->draft, &game->space, &sale, error))
        return NULL;
    g_autoptr(Scenario) scenario = question_scenario(question, error);
    if (!scenario)
        return NULL;
    g_clear_pointer(&scenario->title, g_free);
    g_clear_pointer(&scenario->about, g_free);
    return cJSON_AddItemToObject(object, "report", run_to_json(scenario, 1, error))
               ? g_steal_pointer(&object)
               : NULL;
}

static cJSON *answer_play(const Question *question, Scenario *scenario, GError **error)
{
    g_autoptr(Game) game = game_new(question, scenario, GOAL_OVERSELL, error);
    if (!game || game->offers->len)
        return game ? board_to_json(game) : NULL;
    Transcript transcript = game_transcribe(game);
    cJSON *board = with_replay(board_to_json(game), question, game, transcript.sale, error);
    g_free(transcript.sale.schedule);
    return board;
}

static cJSON *answer_hint(const Question *question, Scenario *scenario, GError **error)
{
    g_autoptr(Game) game = game_new(question, scenario, GOAL_OVERSELL, error);
    g_auto(Search) search = {0};
    if (!game || !game_search(game, false, &search, error))
        return NULL;
    g_auto(Search) whole = {0};
    bool is_lost = search_is_complete(&search) && game->turns->len > 0;
    if (is_lost && !game_search(game, true, &whole, error))
        return NULL;
    cJSON *hint = search_to_json(game, search_is_complete(&whole) ? &whole : &search);
    if (search.found)
        cJSON_AddNumberToObject(hint, "move", game_hint(game, &search));
    if (is_lost)
        cJSON_AddBoolToObject(hint, "is_too_late", !search_is_complete(&whole));
    return hint;
}

/* The search plays against the user's choice of lock and update. */
static cJSON *answer_attack(const Question *question, Scenario *scenario, GError **error)
{
    g_autoptr(Game) game = game_new(question, scenario, GOAL_CORRUPT_OR_STUCK, error);
    g_auto(Search) search = {0};
    if (!game || !game_search(game, true, &search, error))
        return NULL;
    if (!search.found)
        return search_to_json(game, &search);
    g_auto(Runner) runner = runner_open(&game->space);
    Case sale;
    shrink_schedule(&runner, &search.transcript, search.verdict, SHRINK_FULLY, &sale);
    return with_replay(search_to_json(game, &search), question, game, sale, error);
}

/* ---- Topics ---- */

const Topic *topic_named(const char *name)
{
    static const Topic topics[] = {
        {"sale", answer_sale}, {"shares", answer_shares}, {"page", answer_page},
        {"play", answer_play}, {"hint", answer_hint},     {"attack", answer_attack},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(topics); i++)
        if (strcmp(name, topics[i].name) == 0)
            return &topics[i];
    return NULL;
}

char *answer(const Lab *lab, const Topic *topic, const char *text)
{
    g_autoptr(GError) error = NULL;
    g_auto(Question) question;
    g_autoptr(Scenario) scenario =
        question_read(&question, lab, text, &error) ? question_scenario(&question, &error) : NULL;
    g_autoptr(cJSON) object = scenario ? topic->answer(&question, scenario, &error) : NULL;
    if (!object)
        object = refusal_to_json(error->message);
    g_autofree char *json = cJSON_PrintUnformatted(object);
    return g_utf8_make_valid(json, -1);
}
