/* Messages come back as they were written, and a malformed one is refused by name. */
#include "common/protocol/message.h"
#include "unit/check.h"

#include <string.h>

// clang-format off
MESSAGE(leaf, (REQUIRED, text, name) (OPTIONAL, numbers, lines))
MESSAGE(tree,
    (REQUIRED, part(leaf), own) (REQUIRED, flag, ripe) (OPTIONAL, amount, size)
    (OPTIONAL, texts, words) (OPTIONAL, list(leaf), leaves) (OPTIONAL, one(leaf), top))
// clang-format on

static const char *complaint(const char *text)
{
    struct tree tree;
    struct error err;
    return tree_read(text, strlen(text), &tree, &err) ? "" : text_format("%s", err.message);
}

static void test_round_trip(void)
{
    const char *text =
        "{\"name\":\"oak\",\"ripe\":false,\"size\":5000000000,\"words\":[\"a\",\"\"],"
        "\"leaves\":[{\"name\":\"l\",\"lines\":[3,-1]}],\"top\":{\"name\":\"t\"}}";
    struct tree tree;
    struct error err;
    CHECK(tree_read(text, strlen(text), &tree, &err));
    CHECK(tree.size == 5000000000 && tree.leaves.items[0].lines.items[1] == -1);
    CHECK_TEXT(tree.own.name, "oak");
    CHECK_TEXT(json_print(tree_write(&tree)), text);
}

int main(void)
{
    test_round_trip();
    CHECK_TEXT(complaint("{\"name\":\"\",\"ripe\":true}"), "");
    CHECK(strstr(complaint("{\"name\":\"\"}"), "'ripe' is missing"));
    CHECK(strstr(complaint("{\"name\":null,\"ripe\":true}"), "'name' is missing"));
    CHECK(strstr(complaint("{\"name\":\"\",\"ripe\":1}"), "'ripe' is of the wrong type"));
    CHECK(strstr(complaint("{\"name\":\"\",\"ripe\":true,\"size\":-1}"), "'size'"));
    CHECK(strstr(complaint("{\"name\":\"\",\"ripe\":true,\"words\":[1]}"), "'words'"));
    CHECK(strstr(complaint("{\"name\":\"\",\"ripe\":true,\"leaves\":[{}]}"), "malformed leaf"));
    CHECK(strstr(complaint("{\"name\":\"\",\"ripe\":true,\"sise\":1}"), "not declared"));
    CHECK(strstr(complaint("[]"), "no object"));
    return 0;
}
