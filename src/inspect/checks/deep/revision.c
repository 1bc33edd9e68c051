#include "inspect/checks/deep/revision.h"

#include <string.h>

const struct language *revision_language(const struct change_set *changes, const char *path)
{
    const struct changed_file *file = change_set_find(changes, path);
    return file ? language_of(path, file->after.text, file->after.length) : NULL;
}

const char *revision_load(const struct change_set *changes, const char *path,
                          struct revision *revision)
{
    const struct changed_file *file = change_set_find(changes, path);
    const struct language *language = revision_language(changes, path);
    struct error err;
    *revision = (struct revision){
        file, .after = outline_parse(language, file->after.text, file->after.length, &err)};
    if (!revision->after)
        return text_format("%s", err.message);
    const struct syntax *after = revision->after->syntax;
    revision->skipped = file->after.length - after->length;
    if (after->length > file->after.length ||
        memcmp(file->after.text + revision->skipped, after->text, after->length) != 0)
        return "not in UTF-8";
    if (file->before.exists && !file->before.is_link)
        revision->before = outline_parse(language, file->before.text, file->before.length, &err);
    return NULL;
}
