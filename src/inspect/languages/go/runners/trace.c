/* Maps Go's tests package by package: what each imports and embeds, and the files that its tests
 * open. */
#include "common/files.h"
#include "common/path.h"
#include "common/words.h"
#include "inspect/affected/map.h"
#include "inspect/frameworks/wrap.h"
#include "inspect/languages/go/runners/go.h"
#include "inspect/project/index.h"

#include <string.h>
#include <sys/stat.h>

#define SCRIPTS "src/inspect/languages/go/runners/scripts/"
#define COMPILED ".go .c .cc .cpp .cxx .h .hh .hpp .hxx .m .s .S .f .F .for .f90 .swig .syso"

enum { COLUMN_PATH, COLUMN_DIRECTORY, COLUMN_IMPORTS, COLUMN_EMBEDDED };

struct reading {
    struct results *results;
    const char *top;  /* the workspace, as the run saw it */
    struct map files; /* by directory, those right in it */
    struct map below; /* by a package's directory, those below it that are in no other package */
    cJSON *events;
};

bool go_add_packages(struct plan *plan, const struct strings *packages, struct error *err)
{
    const struct exclusion *left_out = plan->request->left_out;
    if (!left_out && !plan->request->traces) {
        strings_extend(&plan->argv, packages);
        return true;
    }
    struct strings flags = json_strings(plan->suite->own, "flags"), line = {0};
    struct buffer skipped = {0};
    strings_add_all(&line, "exec", text_shell_word(plan->request->executable), "list -e");
    strings_each(flag, &flags)
        if (word_in(text_copy(flag, strcspn(flag, "=")), "-tags -mod -modfile -overlay -race"))
            strings_add(&line, text_shell_word(flag));
    strings_add(&line, "\"$@\"");
    strings_each(package, packages)
        strings_add(&line, text_shell_word(package));
    strings_each(directory, left_out ? &left_out->groups : &(struct strings){0})
        buffer_format(&skipped, "%s\n", go_import_path(plan->suite, directory));
    const char *path = NULL;
    if (plan->request->traces) {
        if (!plan_add_script(plan, SCRIPTS "trace-binary.sh", &path, err))
            return false;
        strings_add(&plan->argv, text_format("-exec=sh '%s' '%s'", path, plan->request->reports));
    }
    return plan_add_support(plan, "go-list.sh", strings_join(&line, " "), &path, err) &&
           plan_add_support(plan, "left-out", buffer_text(&skipped), &path, err) &&
           wrap_command(plan, SCRIPTS "go-map.sh", plan->request->reports, err);
}

static const char *report_text(const struct reading *reading, const char *name)
{
    struct buffer text = results_read(reading->results, name);
    return text_trim(buffer_text(&text));
}

/* NULL if it lies outside the workspace. */
static const char *local(const struct reading *reading, const char *path)
{
    return text_equal(path, reading->top) ? "." : path_below(path, reading->top);
}

static void add(cJSON *event, const char *member, const char *text)
{
    if (text)
        json_push(json_array_at(event, member), cJSON_CreateString(text));
}

static cJSON *event_for(struct reading *reading, const char *kind, const char *name)
{
    cJSON *event = json_push_object(reading->events);
    json_set_text(event, "owner", text_format("%s %s", kind, name));
    return event;
}

static const struct strings *files_in(const struct reading *reading, const char *directory)
{
    static const struct strings none;
    return map_get(&reading->files, directory) ?: &none;
}

static void find_directories_below(struct reading *reading, const struct map *packages)
{
    struct map seen = {0};
    strings_each(path, project_files())
        for (const char *directory = path_parent(path);
             !text_equal(directory, ".") && !map_get(&seen, directory);
             directory = path_parent(directory)) {
            map_put(&seen, directory, directory);
            const char *holder = directory;
            while (!map_get(packages, holder) && !text_equal(holder, "."))
                holder = path_parent(holder);
            if (holder == directory)
                continue;
            struct strings *below = map_get(&reading->below, holder);
            map_put(&reading->below, holder, below = below ?: arena_new(struct strings, 1));
            strings_add(below, directory);
        }
}

/* This does not count as seeing them used, so a file that no test read still runs all the tests. */
static void add_directories_below(const struct reading *reading, cJSON *event,
                                  const char *directory)
{
    const struct strings *below = map_get(&reading->below, directory) ?: &(struct strings){0};
    strings_each(path, below)
        add(event, "probed", any_file_in(path));
}

/* Go logs nothing before the first test, so what lies beside the tests counts as read, and a
 * TestMain may have done anything. */
static void add_own_files(struct reading *reading, cJSON *event, const char *directory)
{
    struct strings data = project_files_below(path_join(directory, "testdata"));
    struct strings files = strings_concat(files_in(reading, directory), &data);
    strings_each(path, &files) {
        bool is_test = text_ends(path, "_test.go");
        if (is_test || !word_in(path_extension(path), COMPILED " .md"))
            add(event, "read", path);
        if (is_test && strstr(project_read(path) ?: "", "func TestMain("))
            add(event, "blind", "");
    }
    add(event, "listed", directory);
    add(event, "probed", any_file_in(directory));
    add_directories_below(reading, event, directory);
}

static void add_package(struct reading *reading, const struct strings *columns,
                        const struct map *known)
{
    const char *name = columns->items[COLUMN_PATH];
    const char *directory = local(reading, columns->items[COLUMN_DIRECTORY]);
    bool is_tests = text_ends(name, ".test");
    cJSON *event =
        is_tests ? event_for(reading, "group", directory) : event_for(reading, "shared", name);
    if (is_tests) {
        struct strings imports = text_words(columns->items[COLUMN_IMPORTS], ",");
        strings_each(import, &imports)
            add(event, "needs", map_get(known, import) ? text_format("shared %s", import) : NULL);
        add_own_files(reading, event, directory);
        return;
    }
    add(event, "listed", directory);
    strings_each(path, files_in(reading, directory))
        if (word_in(path_extension(path), COMPILED) && !text_ends(path, "_test.go"))
            add(event, "read", path);
    /* A pattern may come to match a file in any of them. */
    if (*columns->items[COLUMN_EMBEDDED])
        add_directories_below(reading, event, directory);
    for (size_t i = COLUMN_EMBEDDED; i < columns->count && *columns->items[i]; i++) {
        const char *path = path_join(directory, columns->items[i]);
        add(event, "read", path);
        while (!text_is(path = path_parent(path), directory, ".", "/"))
            add(event, "listed", path);
    }
}

static void add_packages(struct reading *reading, const char *listing)
{
    struct strings lines = text_words(listing, "\n");
    struct {
        struct strings *items;
        size_t count;
    } rows = {0};
    struct map known = {0}, directories = {0};
    strings_each(line, &lines) {
        struct strings columns = text_split(text_format("%s\t\t\t", line), '\t');
        const char *directory = local(reading, columns.items[COLUMN_DIRECTORY]);
        if (!directory)
            continue;
        map_put(&directories, directory, line);
        list_push(&rows, columns);
        map_put(&known, columns.items[COLUMN_PATH], line);
    }
    find_directories_below(reading, &directories);
    list_each(columns, &rows)
        add_package(reading, columns, &known);
}

/* Starting a program is logged as opening it. One outside the workspace is out of our sight. */
static bool may_be_program(const struct reading *reading, const char *path)
{
    struct stat status;
    const char *here = local(reading, path) ?: path;
    if (stat(here, &status) == 0)
        return S_ISREG(status.st_mode) && status.st_mode & S_IXUSR;
    return path_has_component(path, "bin") || text_ends(path, ".test");
}

static void add_log(struct reading *reading, const char *name)
{
    const char *current = report_text(reading, text_format("%s.directory", name));
    struct strings lines = text_words(report_text(reading, name), "\n");
    if (!local(reading, current))
        return;
    cJSON *event = event_for(reading, "group", local(reading, current));
    if (!lines.count)
        add(event, "blind", "");
    strings_each(line, &lines) {
        const char *named = strchr(line, ' ');
        if (!named || *line == '#' || text_starts(line, "getenv "))
            continue;
        const char *path =
            path_normalise(named[1] == '/' ? named + 1 : path_join(current, named + 1));
        const char *own = local(reading, path);
        if (text_starts(line, "chdir "))
            current = path;
        else if (text_starts(line, "stat "))
            add(event, "probed", own);
        else if (may_be_program(reading, path))
            add(event, "blind", "");
        else
            add(event, own && is_directory(own) ? "listed" : "read", own);
    }
}

static cJSON *read_trace(struct results *results)
{
    struct reading reading = {.results = results, .events = cJSON_CreateArray()};
    const char *listing = report_text(&reading, "packages");
    reading.top = path_normalise(
        path_join(report_text(&reading, "directory"), path_from(results->directory, ".")));
    struct strings names;
    struct error unreadable;
    if (!*listing || !directory_names(AT_FDCWD, results->reports, &names, &unreadable))
        return NULL;
    strings_each(path, project_files()) {
        struct strings *files = map_get(&reading.files, path_parent(path));
        map_put(&reading.files, path_parent(path), files = files ?: arena_new(struct strings, 1));
        strings_add(files, path);
    }
    add_packages(&reading, listing);
    strings_each(name, &names)
        if (text_starts(name, "used.") && text_ends(name, ".directory"))
            add_log(&reading, text_copy(name, strlen(name) - strlen(".directory")));
    json_set_text(json_push_object(reading.events), "owner", "all");
    return reading.events;
}

const struct mapper go_mapper = {.settings =
                                     "go.mod go.sum go.work* modules.txt *.h *.hh *.hpp *.hxx",
                                 .read_trace = read_trace};
