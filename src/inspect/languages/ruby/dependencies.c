/* Bundler. A Gemfile and a gemspec are programs, so the install gets the files that they load. */
#include "common/files.h"
#include "common/languages.h"
#include "common/path.h"
#include "inspect/dependencies/install.h"
#include "inspect/project/index.h"

#include <fnmatch.h>
#include <string.h>

struct bundle {
    struct install *install;
    const char *directory;
    struct install declared; /* only its `packages`: what the manifests ask for */
};

static void add_gemspecs(struct bundle *bundle, const char *directory);
static void add_file(struct bundle *bundle, const char *path, bool declares);

static bool line_has(const char *line, const char *words)
{
    return fnmatch(text_format("*@(%s)*", words), line, FNM_EXTMATCH) == 0;
}

/* Every second piece lies between quotes. */
static struct strings quoted_in(const char *line)
{
    struct strings pieces = text_split(text_substitute(line, "'", "\""), '"'), quoted = {0};
    for (size_t i = 1; i + 1 < pieces.count; i += 2)
        strings_add(&quoted, pieces.items[i]);
    return quoted;
}

static void follow(struct bundle *bundle, const char *file, const char *name, bool declares)
{
    const char *here = path_parent(file), *interpolated = strstr(name, "}/");
    name = interpolated ? interpolated + 2 : name + (*name == '/');
    const char *const starts[] = {here, file, path_join(here, "lib"),
                                  path_join(bundle->directory, "lib")};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        const char *path = tree_path(starts[i], name);
        if (!path)
            continue;
        add_file(bundle, project_has(path) ? path : text_format("%s.rb", path), declares);
        if (is_directory(path))
            add_gemspecs(bundle, path);
    }
}

static void add_file(struct bundle *bundle, const char *path, bool declares)
{
    struct install *install = bundle->install;
    if (!project_has(path) || map_get(&install->input_paths, path))
        return;
    size_t place = install->inputs.count;
    install_add(install, path, NULL, declares ? INPUT_DECLARES : INPUT_INCIDENTAL);
    bool is_gemspec = text_ends(path, ".gemspec");
    if (!declares && !text_ends(path, ".rb"))
        return;
    struct strings lines = text_split(project_read(path) ?: "", '\n');
    struct buffer meaning = {0};
    strings_each(whole, &lines) {
        const char *line = text_trim(whole);
        struct strings quoted = quoted_in(*line == '#' ? "" : line);
        bool names_gem = declares && (text_starts(line, "gem ") || line_has(line, "dependency"));
        if (names_gem && quoted.count)
            install_package(&bundle->declared, quoted.items[0], "");
        /* A gemspec's other settings describe the gem. */
        if (*line && *line != '#' &&
            !(is_gemspec && line_has(line, ".@(version|summary|description|homepage)*( )=")))
            buffer_format(&meaning, "%s\n", line);
        if (line_has(line, declares ? "require|read|load|open|foreach|eval|path" : "require|read"))
            strings_each(name, &quoted)
                follow(bundle, path, name, declares && line_has(line, "eval_gemfile"));
    }
    install->inputs.items[place].meaning = buffer_text(&meaning);
}

static void add_gemspecs(struct bundle *bundle, const char *directory)
{
    struct strings gemspecs = tree_glob(path_join(directory, "*.gemspec"));
    strings_each(path, &gemspecs)
        add_file(bundle, path, true);
    struct strings versions = tree_glob(path_join(directory, "{VERSION,lib/{,*/,*/*/}version.rb}"));
    strings_each(path, &versions)
        if (gemspecs.count)
            add_file(bundle, path, false);
}

/* "    NAME (VERSION)" lists a gem. Those under PATH lie in the tree, and change with a release. */
static void read_lock(struct install *install, const char *path)
{
    struct strings lines = text_split(project_read_lockfile(path) ?: "", '\n');
    struct buffer meaning = {0};
    const char *section = "";
    strings_each(line, &lines) {
        struct strings words = text_words(line, " ()\r");
        section = words.count && *line != ' ' ? words.items[0] : section;
        bool is_gem = strspn(line, " ") == 4 && words.count == 2;
        if (is_gem && text_equal(section, "PATH"))
            continue;
        if (is_gem)
            install_package(install, words.items[0], words.items[1]);
        buffer_format(&meaning, "%s\n", line);
    }
    install_means(install, path, buffer_text(&meaning));
}

static void plan_bundler(struct install *install, const char *directory)
{
    struct bundle bundle = {.install = install, .directory = directory};
    size_t before = install->packages.count;
    read_lock(install, path_join(directory, "Gemfile.lock"));
    add_file(&bundle, path_join(directory, "Gemfile"), true);
    add_gemspecs(&bundle, directory);
    if (install->packages.count == before)
        strings_extend(&install->packages, &bundle.declared.packages);
    if (install->packages.count == before)
        return;
    install_reads_in(install, directory, ".bundle/config .ruby-version .tool-versions");
    struct strings packed = tree_glob(path_join(directory, "vendor/cache/*.gem"));
    strings_each(path, &packed)
        install_reads(install, path);
    const char *own = path_join(directory, "vendor/bundle");
    strings_add_all(&install->tools, "ruby", "bundle");
    strings_add_all(&install->keep, DEPENDENCY_STORE "/gems", own);
    install_step(install, directory, strings_of("install_bundler"), is_directory(own));
}

const struct ecosystem ruby_ecosystem = {
    "ruby", DEPENDENCY_STORE "/gems", {{"Gemfile", true, plan_bundler}}, ".rb"};
