/* Changes that bring in code, or hide it, where no other check can see. */
#include "common/files.h"
#include "common/path.h"
#include "common/units.h"
#include "common/words.h"
#include "inspect/checks/review.h"
#include "inspect/project/index.h"

#include <string.h>

static bool is_compiled(const struct changed_file *file)
{
    const char *extension = path_extension(file->path);
    if (word_in(extension, ".pyc .pyo"))
        return true;
    /* Tests may read any bytes, and are judged as the base had them. */
    if (role_is_testing(file->role) && !file->importer)
        return false;
    return word_in(extension, ".so .pyd .dylib .dll .exe .node .wasm .class .jar .a .o .syso .rlib "
                              ".egg .whl .pyz .phar") ||
           (text_equal(extension, ".pth") && strlen(file->after.text) != file->after.length) ||
           (file->role == ROLE_SOURCE && word_in(extension, ".zip .pkl .pickle")) ||
           text_starts(file->after.text, "\177ELF");
}

static const char *link_problem(const struct review *review, const struct reviewed_file *item)
{
    const struct changed_file *file = item->file;
    const char *text = file->after.text;
    const char *target = path_normalise(path_join(path_parent(file->path), text));
    if (item->language)
        return text_format("this source file is now a link to %s, which was not inspected in its "
                           "place",
                           text);
    if (*text == '/' || text_equal(target, "..") || text_starts(target, "../"))
        return text_format("this is now a link to %s, outside the repository", text);
    if (file->role != ROLE_SOURCE)
        return NULL;
    if (is_directory(target) || is_directory(path_join(review->changes->patch_layer, target)))
        return text_format("this is now a link to the directory %s, whose files were not "
                           "inspected in its place",
                           text);
    return NULL;
}

static const char *problem_with(const struct review *review, const struct reviewed_file *item)
{
    const struct changed_file *file = item->file;
    if (!file->after.exists)
        return NULL;
    if (is_compiled(file))
        return "this is compiled, packed or self-loading code, which no check can read";
    for (const char *at = file->path; !file->before.exists && strchr(at, '/'); at = path_parent(at))
        if (marks_foreign_directory(path_base(at)))
            return text_format("%s marks %s as generated, which hides it from the checks",
                               path_base(at), path_parent(at));
    if (file->after.is_link)
        return link_problem(review, item);
    if (!item->language && file->after.too_large && file->after.executable)
        return text_format("the program was not inspected: it is larger than %s",
                           format_size(LARGEST_SOURCE));
    return NULL;
}

static bool check_opaque_files(struct review *review, struct error *err)
{
    (void)err;
    for (size_t i = 0; i < review->count; i++) {
        const char *problem = problem_with(review, &review->items[i]);
        if (problem)
            review_report(review, "unchecked", review->items[i].file->path, 0, "%s", problem);
    }
    return true;
}

const struct source_check opaque_check = {.finish = check_opaque_files};
