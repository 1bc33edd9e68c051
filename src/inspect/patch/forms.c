/* What the three forms of a patch have in common. The first to appear is the patch's. */
#include "inspect/patch/internal.h"

static const char *const form_names[] = {
    [PATCH_DIFF] = "a diff",
    [PATCH_ENVELOPE] = "an apply_patch envelope",
    [PATCH_BLOCKS] = "a SEARCH/REPLACE block",
};

bool form_starts_at(const struct lines *lines, size_t at, enum patch_form *form)
{
    struct line line = line_at(lines, at);
    if (line_starts(line, "diff --git ") || names_at(lines, at))
        *form = PATCH_DIFF;
    else if (envelope_starts(line) || envelope_names_file(line))
        *form = PATCH_ENVELOPE;
    else if (block_starts(line))
        *form = PATCH_BLOCKS;
    else
        return false;
    return true;
}

bool check_one_form(const struct patch *patch, const struct lines *lines, size_t at,
                    struct error *err)
{
    enum patch_form other = patch->form;
    return !form_starts_at(lines, at, &other) || other == patch->form ||
           fail(err, "the patch starts with %s, and has %s at line %zu; give it all in one form",
                form_names[patch->form], form_names[other], at + 1);
}

bool patch_add_section(struct patch *patch, struct section section, struct error *err)
{
    if (patch->sections.count == MOST_SECTIONS)
        return fail(err, "the patch changes more files than the limit of %d", MOST_SECTIONS);
    list_push(&patch->sections, section);
    return true;
}
