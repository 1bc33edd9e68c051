/* The shared library's handling of outside text, paths and trees. */
#include "common/files.h"
#include "common/json.h"
#include "common/path.h"
#include "common/units.h"
#include "unit/check.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static void check_text(void)
{
    CHECK_TEXT(text_printable("a\033[2Jb\r\n\xC2\x9B\xFF\té"), "a\\x1b[2Jb\n\\u009b\\xff\té");
    CHECK_TEXT(text_printable_line("a\nb\rc"), "a\\nb\\x0dc");
    CHECK_TEXT(text_valid_utf8("a\0\xED\xA0\x80", 2), "a\xEF\xBF\xBD");
    CHECK_TEXT(text_valid_utf8("\xC0\xAF", 2), "\xEF\xBF\xBD\xEF\xBF\xBD");
    CHECK_TEXT(text_printable("a::b\n \xC2\xA0::c ##[d]"), "a::b\n \xC2\xA0\\x3a:c \\x23#[d]");
    const char *hostile = "###[a ##vso[\x7F\xC2\x9B";
    CHECK_TEXT(cJSON_Parse(json_print(cJSON_CreateString(hostile)))->valuestring, hostile);
    CHECK_TEXT(text_shorten("aéb", 2), "a...");
    CHECK_TEXT(text_last_lines("1\n2\n3\n\n", 2), "2\n3");
    CHECK_TEXT(text_shell_word("it's"), "'it'\\''s'");
}

static void check_paths(void)
{
    CHECK(path_matches("*.py", "a/b/c.py") && path_matches("docs", "a/docs/b.md"));
    CHECK(path_matches("a/**/c", "a/c") && path_matches("a/**/c", "a/x/y/c/d"));
    CHECK(!path_matches("/docs", "a/docs") && !path_matches("a/*.c", "a/b/c.c"));
    CHECK(!path_within("/home/ab", "/home/a") && path_within("/a", "/") && path_within("a", "."));
    const char *bare = "a.d/Rakefile";
    CHECK(path_extension(bare) == bare + sizeof "a.d/Rakefile" - 1);
    CHECK(!path_is_plain("a/../b") && !path_is_plain("/a") && !path_is_plain(""));
    CHECK_TEXT(path_normalise("a/./b/../../../c"), "../c");
}

static void check_units(void)
{
    struct error err;
    uint64_t value = 0;
    CHECK(parse_size("1.5G", &value, &err) && value == 1536 * MIB);
    CHECK(parse_duration("5m", &value, &err) && value == 300000);
    CHECK(!parse_size("-1", &value, &err) && !parse_size("0", &value, &err));
    CHECK(!parse_size("99999999999999T", &value, &err) && !parse_count("1.5", &value, &err));
    CHECK_TEXT(format_duration(90000), "90s");
}

static void check_trees(void)
{
    struct error err;
    struct buffer content;
    char *top = text_format("%s/common-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    CHECK(mkdtemp(top) && chdir(top) == 0);
    CHECK(file_write_beneath(".", "outside/kept", "x", 1, 0644, &err));
    CHECK(mkdir("tree", 0755) == 0 && symlink("../outside", "tree/link") == 0);
    CHECK(!file_read_beneath("tree", "link/kept", 10, &content, &err));
    CHECK(!file_read_beneath("tree", "../outside/kept", 10, &content, &err));
    CHECK(!file_write_beneath("tree", "link/new", "x", 1, 0644, &err));

    struct strings deep = {0};
    while (deep.count < 3000)
        strings_add(&deep, "d");
    CHECK(file_write_beneath("tree", strings_join(&deep, "/"), "x", 1, 0, &err));
    CHECK(chmod("tree/d/d", 0) == 0);
    CHECK(remove_tree(AT_FDCWD, "tree", &err) && !file_exists("tree"));
    CHECK(file_exists("outside/kept"));
    CHECK(!file_read("/dev/zero", 100, &content, &err) && err.number == EFBIG);
    CHECK(remove_tree(AT_FDCWD, top, &err));
}

int main(void)
{
    check_text();
    check_paths();
    check_units();
    check_trees();
    return 0;
}
