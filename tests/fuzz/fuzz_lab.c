/* A question from the lab's page. One that is accepted names no file, and keeps to the bounds. */
#include "lab/answer.h"
#include "lab/question.h"
#include "support.h"

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    return mutate_json(data, size, most, seed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Draft) start = draft_load(NULL, NULL);
    g_autofree char *text = g_strndup((const char *)data, MIN(size, LARGEST_QUESTION));
    g_auto(Question) question;
    if (!question_read(&question, &(Lab){start, NULL}, text ? text : "", &error)) {
        cJSON_Delete(refusal_to_json(error->message));
        check_answer(false, &error);
        return 0;
    }
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    draft_list_files(question.draft, files);
    g_assert(files->len == 0 && question.move_count <= MOST_MOVES);
    g_autoptr(Scenario) scenario = question_scenario(&question, &error);
    if (!check_answer(scenario, &error))
        return 0;
    check_scenario(scenario);
    if (question.move_count)
        g_free(answer(&(Lab){start, NULL}, topic_named("play"), text));
    return 0;
}
