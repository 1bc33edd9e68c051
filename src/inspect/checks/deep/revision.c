#include "inspect/checks/deep/revision.h"

#include "common/words.h"

#include <string.h>

const char *revision_load(const struct change_set *changes, const char *path, const char *names,
                          struct revision *revision)
{
    const struct changed_file *file = change_set_find(changes, path);
    const struct language *language =
        file ? language_of(path, file->after.text, file->after.length) : NULL;
    if (!language || !word_in(language->name, names))
        return text_format("not available for %s", language ? language->name : "this language");
    *revision = (struct revision){.file = file};
    struct error err;
    struct syntax *before = arena_new(struct syntax, 1), *after = &revision->after;
    if (!syntax_parse(language, file->after.text, file->after.length, after, &err))
        return text_format("%s", err.message);
    revision->skipped = file->after.length - after->length;
    if (after->length > file->after.length ||
        memcmp(file->after.text + revision->skipped, after->text, after->length) != 0)
        return "not in UTF-8";
    if (file->before.exists && !file->before.is_link &&
        syntax_parse(language, file->before.text, file->before.length, before, &err))
        revision->before = before;
    return NULL;
}
