#include "result/outline.h"
#include "study/hunt/case.h"

void steps_tell(G_GNUC_UNUSED const Plan *plan, const Story *story, GPtrArray *sentences)
{
    story_outline(story, sentences);
}
