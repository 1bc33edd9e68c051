/* What the change is for. It may be an issue's text, and so a stranger's. */
#include "common/files.h"
#include "common/units.h"
#include "front/prove/proof.h"

#include "front/prove/prove.h"
#include <string.h>

#define LARGEST_FILE (4 * MIB)
#define LONGEST_INTENT (16 * KIB)
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

bool intent_read(const char *path, const char **intent, struct error *err)
{
    struct buffer content;
    if (!file_read(text_equal(path, "-") ? "/dev/stdin" : path, LARGEST_FILE, &content, err))
        return fail_context(err, "--intent-file");
    const char *text = buffer_text(&content);
    if (!text_equal(text_valid_utf8(text, content.length), text))
        return fail(err, "--intent-file: %s is not UTF-8 text; save it as that", path);
    text += text_starts(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    /* Short enough to send to the service, and long enough for the proof to note the cut. */
    *intent = text_shorten(text_trim(text_substitute(text, "\r\n", "\n")), 2 * LONGEST_INTENT);
    return **intent || fail(err, "--intent-file: %s is empty", path);
}

void intent_bound(struct proof *proof)
{
    if (!proof->intent || strlen(proof->intent) <= LONGEST_INTENT)
        return;
    proof->intent = text_shorten(proof->intent, LONGEST_INTENT);
    strings_add(&proof->notes, text_format("only the first %s of the intent were used",
                                           format_size(LONGEST_INTENT)));
}
