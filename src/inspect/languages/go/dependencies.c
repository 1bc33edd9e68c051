/* Go modules. */
#include "common/files.h"
#include "common/languages.h"
#include "common/path.h"
#include "inspect/dependencies/install.h"
#include "inspect/project/index.h"

#include <string.h>

/* go.mod and go.work share a syntax. Both can bring in other modules of the tree. */
static void read_module_file(struct install *install, const char *directory, const char *name)
{
    const char *path = directory ? path_join(directory, name) : NULL;
    if (!path || map_get(&install->input_paths, path))
        return;
    size_t place = install->inputs.count;
    install_reads_in(install, directory, text_format("%s go.sum go.work.sum", name));
    struct buffer meaning = {0};
    const char *text = project_read(path), *block = NULL;
    struct strings lines = text_split(text ? text : "", '\n');
    strings_each(line, &lines) {
        struct strings words = text_words(
            text_copy(line, (size_t)((strstr(line, "//") ?: strchr(line, 0)) - line)), " \t\r\"");
        if (!words.count)
            continue;
        const char *verb = block ? block : words.items[0], *last = words.items[words.count - 1];
        if (!text_is(verb, "module", "retract", "toolchain", "godebug"))
            buffer_format(&meaning, "%s\n", strings_join(&words, " "));
        if (text_is(last, "(", ")"))
            block = text_equal(last, "(") ? verb : NULL;
        else if (text_equal(verb, "require") && words.count >= 2)
            install_package(install, words.items[words.count - 2], last);
        else if (text_equal(verb, "use") || (text_equal(verb, "replace") && last[0] == '.'))
            read_module_file(install, tree_path(directory, last), "go.mod");
    }
    if (text)
        install->inputs.items[place].meaning = buffer_text(&meaning);
}

static void plan_go(struct install *install, const char *directory)
{
    size_t before = install->packages.count;
    read_module_file(install, directory, "go.work");
    read_module_file(install, directory, "go.mod");
    bool vendored = file_exists(path_join(directory, "vendor/modules.txt"));
    if (install->packages.count > before)
        install_downloads(install, directory, "go", vendored);
}

const struct ecosystem go_ecosystem = {
    "go", DEPENDENCY_STORE "/go", {{"go.{mod,work}", false, plan_go}}, NULL};
