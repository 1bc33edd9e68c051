/* `make test` and `make check`, with or without Autotools. */
#include "common/files.h"
#include "common/path.h"
#include "inspect/git/git.h"
#include "inspect/languages/c/runners/build.h"
#include "inspect/project/index.h"
#include "inspect/project/layout.h"
#include "inspect/steps/suggestions.h"

#include <string.h>
#include <unistd.h>

/* Whether some C or C++ of the product lies outside the directory of every suite. */
static bool has_loose_source(const cJSON *config, const struct suite_description_list *suites)
{
    strings_each(path, project_files()) {
        bool loose = is_c_source(path) && !project_is_foreign(path);
        list_each(suite, suites)
            loose = loose && !path_within(path, suite->directory);
        if (loose && role_of(path, config) == ROLE_SOURCE)
            return true;
    }
    return false;
}

static bool automake_has_tests(void)
{
    struct strings files = project_files_named("Makefile.am");
    strings_each(path, &files) {
        const char *text = project_read(path) ?: "";
        if (!project_is_vendored(path) && (strstr(text, "TESTS") || strstr(text, "check-local")))
            return true;
    }
    return false;
}

static const char *test_target(const struct map *rules)
{
    const struct strings *targets = strings_of("test", "check", "tests");
    strings_each(target, targets)
        if (map_get(rules, target))
            return target;
    return NULL;
}

/* A Makefile that `configure` wrote names the user's own directories, so it is written again. */
static const char *make_command(bool compiles)
{
    bool has_autoconf = project_has("configure.ac") || project_has("configure.in");
    if (has_autoconf && automake_has_tests())
        return "autoreconf -fi && ./configure && make -j\"$(nproc)\" && make -k check VERBOSE=1";
    bool configures = project_has("Makefile.in") && (has_autoconf || project_has("configure"));
    struct map rules = make_rules(configures ? "Makefile.in" : makefile_in("."));
    const char *target = test_target(&rules);
    if (!target)
        return NULL;
    /* A target that depends on nothing counts on an earlier `make`. */
    bool builds_first = configures || (compiles && map_get(&rules, "all") &&
                                       !*(const char *)map_get(&rules, target));
    return text_format("%s%s%smake %s",
                       configures && !project_has("configure") ? "autoreconf -i && " : "",
                       configures ? "./configure && " : "",
                       !builds_first ? ""
                       : configures  ? "make && "
                                     : "make all && ",
                       target);
}

void make_detect(const cJSON *config, struct suite_description_list *suites)
{
    bool compiles = has_loose_source(config, suites);
    const char *command = compiles || !suites->count ? make_command(compiles) : NULL;
    if (!command)
        return;
    struct steps steps = steps_parse(command, &(struct step){.directory = "."});
    struct steps build = {steps.items, steps.count - 1};
    steps_mark_as_build(&build);
    suites_of_steps(&steps, config, suites);
}

/* Python's and Node's extensions are left to those languages' own builds. */
static bool is_compiled(const char *path)
{
    const char *name = path_base(path), *extension = path_extension(path);
    if (text_is(extension, ".lo", ".la", ".gch", ".gcda"))
        return true;
    if (strstr(name, ".cpython-") || strstr(name, ".abi3.") ||
        !(text_is(extension, "", ".o", ".obj", ".a", ".so", ".exe", ".out", ".bin", ".test") ||
          strstr(name, ".so.")))
        return false;
    SCOPED_FD fd = open(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
    char start[8] = "";
    return fd >= 0 && read(fd, start, sizeof start - 1) > 0 &&
           (text_starts(start, "\177ELF") || text_is(start, "!<arch>", "!<thin>"));
}

/* Empty where there is no repository. */
static struct map tracked_files(void)
{
    SCOPED_GIT git = {0};
    struct buffer listed = {0};
    struct error ignored;
    if (!git_open(&git, ".", &(struct git_settings){0}, &ignored) ||
        !git_run(&git, GIT_ARGUMENTS("ls-files", "-z"), NULL, &listed, &ignored))
        return (struct map){0};
    return map_of(git_records(&listed));
}

static bool runs_make(const struct suite_description *suite)
{
    list_each(step, &suite->steps)
        if (strings_contain(&step->programs, "make") || strings_contain(&step->programs, "gmake"))
            return true;
    return false;
}

/* make goes by times, and by the headers that someone thought of listing. So what was compiled
 * goes, unless git tracks it, or it is a fixture or someone else's and has no source here. */
void make_delete_stale(struct plan *plan)
{
    if (!runs_make(plan->suite))
        return;
    struct strings compiled = {0};
    struct map sources = {0};
    strings_each(path, project_files()) {
        if (is_c_source(path))
            map_put(&sources, stem_of(path), path);
        else if (is_compiled(path))
            strings_add(&compiled, path);
    }
    if (!sources.count || !compiled.count)
        return;
    struct map tracked = tracked_files();
    strings_each(path, &compiled) {
        bool is_given = project_is_foreign(path) && !path_has_component(path, ".libs");
        if (!map_get(&tracked, path) &&
            (map_get(&sources, stem_of(path)) || !(is_given || path_has_component(path, "data"))))
            plan_delete(plan, path);
    }
}

static bool has_c_source(void)
{
    strings_each(path, project_files())
        if (is_c_source(path))
            return true;
    return false;
}

/* Nothing says what make's outputs depend on. A compiler's cache need not know. */
void make_add_cache(struct plan *plan)
{
    bool has_ccache = file_exists("/usr/bin/ccache") || file_exists("/usr/local/bin/ccache");
    if (!has_ccache || !runs_make(plan->suite) || !has_c_source())
        return;
    const char *cache = plan_add_cache(plan);
    if (cache)
        plan->around_steps = (struct wrapping){SCRIPTS "ccache.sh", cache};
}
