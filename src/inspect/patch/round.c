/* Writes sections out again for git. A text change becomes one hunk from the whole old file to the
 * whole new one, which leaves git nothing to guess. */
#include "common/map.h"
#include "inspect/patch/internal.h"

#include <string.h>

#define SUBMODULE_MODE "160000"

static bool check_modes(const struct section *section, struct error *err)
{
    const char *space = section->index ? strchr(section->index, ' ') : NULL;
    const char *modes[] = {section->old_mode, section->new_mode, space ? space + 1 : NULL};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        const char *mode = modes[i] ? text_trim(modes[i]) : NULL;
        if (text_equal(mode, SUBMODULE_MODE))
            return fail(err,
                        "the patch moves the submodule %s to a commit that it does not hold; "
                        "make that change by hand",
                        section->to);
        if (mode && !text_is(mode, "100644", "100755", "100664", "120000"))
            return fail(err, "%s: %s is not the mode of a file or a symlink", section->to,
                        text_shorten(mode, 20));
    }
    return true;
}

static bool check_content(const struct section *section, struct error *err)
{
    bool has_content = section->count || section->binary.count;
    bool does_more = section->creates || section->deletes || section->new_mode ||
                     !text_equal(section->from, section->to);
    if (!has_content && (section->expects_content || !does_more))
        return fail(err, CUT_OFF ": no hunk follows the header of %s", section->to);
    if (section->creates && section->deletes)
        return fail(err, "the patch both creates and deletes %s", section->to);
    return true;
}

/* Whether the section can make a file that is not there. */
static bool only_adds(const struct patch *patch, const struct section *section)
{
    if (patch->form == PATCH_ENVELOPE)
        return section->whole;
    return (section->count == 1 || patch->form == PATCH_BLOCKS) &&
           section->items[0].old_count == 0 && section->items[0].old_start == 0;
}

static void write_side(struct buffer *round, const char *sign, const struct lines *lines)
{
    for (size_t i = 0; i < lines->count; i++) {
        buffer_add_text(round, sign);
        buffer_add(round, lines->items[i].text, lines->items[i].length);
        if (!line_ends(lines->items[i], "\n"))
            buffer_add_text(round, *sign ? "\n\\ No newline at end of file\n" : "\n");
    }
}

static void write_header(struct buffer *round, const struct section *section,
                         const struct target *target)
{
    const char *mode = target->is_link ? "120000" : "100644";
    const char *verb = section->copies ? "copy" : "rename";
    buffer_format(round, "diff --git %s %s\n", name_quoted("a/", section->from),
                  name_quoted("b/", section->to));
    if (section->creates)
        buffer_format(round, "new file mode %s\n",
                      section->new_mode ? section->new_mode : "100644");
    else if (section->deletes)
        buffer_format(round, "deleted file mode %s\n",
                      section->old_mode ? section->old_mode : mode);
    else if (section->new_mode)
        buffer_format(round, "old mode %s\nnew mode %s\n",
                      section->old_mode ? section->old_mode : mode, section->new_mode);
    if (!text_equal(section->from, section->to))
        buffer_format(round, "%s from %s\n%s to %s\n", verb, name_quoted("", section->from), verb,
                      name_quoted("", section->to));
    if (section->binary.count)
        buffer_format(round, "index %.*s\n", (int)strspn(section->index, "0123456789abcdef."),
                      section->index);
    write_side(round, "", &section->binary);
}

static bool write_text(struct patch *patch, const struct section *section,
                       const struct target *target, struct buffer *round, struct error *err)
{
    struct lines old, new;
    struct buffer result = {0};
    if (!lines_split(target->content.data, target->content.length, &old, err))
        return fail_context(err, "%s", section->from);
    if (!(patch->form == PATCH_DIFF ? hunks_apply : hunks_match)(patch, section, &old, &result,
                                                                 err) ||
        !lines_split(result.data, result.length, &new, err))
        return false;
    if (section->deletes && new.count > 0)
        return fail(err, "the patch deletes %s, but the file holds more than the patch shows",
                    section->from);
    if (old.count == 0 && new.count == 0)
        return true;
    buffer_format(round, "--- %s\n+++ %s\n@@ -%d,%zu +%d,%zu @@\n",
                  section->creates ? "/dev/null" : name_quoted("a/", section->from),
                  section->deletes ? "/dev/null" : name_quoted("b/", section->to), old.count > 0,
                  old.count, new.count > 0, new.count);
    write_side(round, "-", &old);
    write_side(round, "+", &new);
    return true;
}

static bool write_section(struct patch *patch, struct section *section, target_reader *read,
                          struct buffer *round, struct error *err)
{
    struct target target = {0};
    if (!check_modes(section, err) || !check_content(section, err) ||
        (!section->creates && !read(section->from, section->count > 0, &target, err)))
        return false;
    section->creates |= !target.exists && only_adds(patch, section) && !section->deletes &&
                        text_equal(section->from, section->to);
    if (!section->creates && !target.exists)
        return fail(err,
                    "the patch changes %s, but there is no such file (symlinks to directories "
                    "are not followed); is this the right repository and directory?",
                    section->from);
    if (patch->form != PATCH_DIFF && target.is_link && section->count && !section->deletes)
        return fail(err, "%s is a symlink; name the file that it points to", section->from);
    /* git refuses a header that does nothing. */
    if (section->whole && target.exists && !section->deletes && !target.content.length &&
        !section->items[0].count)
        return true;
    write_header(round, section, &target);
    return section->count == 0 || write_text(patch, section, &target, round, err);
}

/* A patch may be of the file as it is, or, if git made it, of what git stores for the file. */
static bool write_fitting(struct patch *patch, struct section *section, target_reader *read,
                          struct buffer *round, struct error *err)
{
    size_t length = round->length, repairs = patch->repairs.count;
    if (write_section(patch, section, read, round, err))
        return true;
    if (!patch->to_stored_form || !patch->to_stored_form(patch->context, section->from))
        return false;
    strings_add(&patch->stored, section->to);
    round->length = length;
    patch->repairs.count = repairs;
    return write_section(patch, section, read, round, err);
}

bool patch_next_round(struct patch *patch, target_reader *read, struct buffer *round,
                      struct error *err)
{
    struct map written = {0};
    patch->touched = (struct strings){0};
    for (size_t first = patch->done; patch->done < patch->sections.count; patch->done++) {
        struct section section = patch->sections.items[patch->done];
        if (section.starts_commit && patch->done > first)
            break;
        if (!names_resolve(patch, &section, read, err))
            return false;
        /* Within one commit, a rename or a copy starts from the file as it was. */
        if (text_equal(section.from, section.to) && map_get(&written, section.to))
            break;
        if (!write_fitting(patch, &section, read, round, err))
            return false;
        if (section.creates && section.index)
            strings_add(&patch->stored, section.to);
        strings_add_all(&patch->touched, section.to, section.copies ? NULL : section.from);
        if (!section.deletes)
            map_put(&written, section.to, section.to);
    }
    patch->fault = NULL;
    return true;
}
