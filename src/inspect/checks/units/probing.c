#include "inspect/checks/units/probing.h"

#include "common/words.h"

#include <string.h>

bool declared_with(const struct outline *outline, const struct site *site, const char *words)
{
    while (site->parent && site->parent->parent && !site_has(site->parent, IS_BODY))
        site = site->parent;
    const char *start = outline->syntax->text + ts_node_start_byte(site->node);
    const char *head = text_copy(start, strcspn(start, "={;"));
    struct strings wanted = text_words(words, " ");
    strings_each(word, &wanted)
        if (find_word(head, head, word))
            return true;
    return false;
}
