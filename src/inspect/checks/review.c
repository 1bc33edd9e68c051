#include "inspect/checks/review.h"

#define LONGEST_MESSAGE 1000

struct finding *review_report(struct review *review, const char *code, const char *path,
                              unsigned line, const char *format, ...)
{
    SCOPED_LASTING;
    va_list arguments;
    va_start(arguments, format);
    const char *message = text_vformat(format, arguments);
    va_end(arguments);
    struct finding_list *findings = &review->reply->findings;
    list_push(findings, (struct finding){.code = code,
                                         .message = text_shorten(message, LONGEST_MESSAGE),
                                         .path = lasting_text(path),
                                         .line = (int)line});
    return &findings->items[findings->count - 1];
}

struct reviewed_file *review_open(struct reviewed_file *item)
{
    item->scratch.outer = scratch_use(&item->scratch);
    return item;
}

void review_close(struct reviewed_file **item)
{
    scratch_use((*item)->scratch.outer);
    if ((*item)->stays_open)
        return;
    scratch_free(&(*item)->scratch);
    (*item)->outlines[BEFORE] = (*item)->outlines[AFTER] = NULL;
}

const struct file_version *review_version(const struct reviewed_file *item, enum side side)
{
    return side == BEFORE ? &item->file->before : &item->file->after;
}

struct outline *review_outline(struct reviewed_file *item, enum side side)
{
    const struct file_version *version = review_version(item, side);
    struct error err;
    if (item->is_parsed[side] && !item->outlines[side]) {
        item->outlines[side] = outline_parse(item->language, version->text, version->length, &err);
        /* It parsed once, but the limit on time is not exact. */
        if (!item->outlines[side])
            review_report(item->review, "unchecked", item->file->path, 0,
                          "the file was not inspected: %s", err.message);
    }
    return item->outlines[side];
}
