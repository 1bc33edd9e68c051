#include "inspect/languages/python/requirements.h"
#include "inspect/languages/python/manifest.h"

#include "common/files.h"
#include "common/path.h"
#include "inspect/project/index.h"
#include "inspect/syntax/toml.h"

#include <ctype.h>
#include <string.h>

#define MOST_SOURCES 512

static const char *const test_names[] = {"test", "tests", "testing", NULL};
static const char *const development_names[] = {"dev", "develop", "development", NULL};

const char *requirement_name(const char *requirement)
{
    struct buffer name = {0};
    for (; isalnum((unsigned char)*requirement) || (*requirement && strchr("._-", *requirement));
         requirement++)
        buffer_format(&name, "%c",
                      strchr("._", *requirement) ? '-' : tolower((unsigned char)*requirement));
    return buffer_text(&name);
}

/* Projects, extras, groups and files can all include each other. */
static bool first_visit(struct requirements *wanted, const char *kind, const char *place)
{
    const char *mark = text_format("%s %s", kind, place);
    if (wanted->seen.count >= MOST_SOURCES || strings_contain(&wanted->seen, mark))
        return false;
    strings_add(&wanted->seen, mark);
    return true;
}

static struct strings extras_of(const char *requirement)
{
    const char *open = requirement + strcspn(requirement, "[;");
    return *open == '[' ? text_split(text_copy(open + 1, strcspn(open + 1, "]")), ',')
                        : (struct strings){0};
}

static void add_requirement(struct requirements *wanted, const char *line)
{
    const char *name = requirement_name(line);
    json_each(project, wanted->install->projects) {
        struct strings extras = extras_of(line);
        if (*name && text_equal(json_text(project, "name", ""), name)) {
            requirements_add_project(wanted, json_text(project, "directory", "."), &extras);
            return;
        }
    }
    if (*line)
        strings_add_unique(strstr(line, "--hash") ? &wanted->hashed : &wanted->plain, line);
}

static void add_list(struct requirements *wanted, const cJSON *list)
{
    json_each(item, list)
        if (cJSON_IsString(item) && !text_starts(item->valuestring, "file:"))
            add_requirement(wanted, text_trim(item->valuestring));
}

/* By name alone: Poetry itself reads the versions, or else its lockfile gives them. */
static void add_poetry_table(struct requirements *wanted, const char *directory, const cJSON *table)
{
    json_each(item, cJSON_IsObject(table) ? table : NULL) {
        const char *path = json_text(item, "path", NULL);
        if (path)
            requirements_add_project(wanted, tree_path(directory, path), &(struct strings){0});
        else if (!text_equal(item->string, "python") && !json_get(item, "optional"))
            add_requirement(wanted, item->string);
    }
}

/* What setup.py and setup.cfg list under a key. */
static void add_setup_list(struct requirements *wanted, const char *directory, const char *key)
{
    const cJSON *settings = manifest_read(directory, "setup.cfg");
    add_list(wanted, json_get(manifest_read(directory, "setup.py"), key));
    add_list(wanted, json_get(json_get(settings, "options"), key));
    add_list(wanted, json_get(json_get(settings, "options.extras_require"), key));
}

static const char *setup_name(const char *directory)
{
    const cJSON *name = toml_get(manifest_read(directory, "setup.cfg"), "metadata.name");
    return cJSON_GetStringValue(json_first(name))
               ?: json_text(manifest_read(directory, "setup.py"), "name", "");
}

static void link_project(struct install *install, const char *directory, const cJSON *manifest)
{
    const cJSON *about = json_get(manifest, "project");
    if (!json_get(about, "name"))
        about = toml_get(manifest, "tool.poetry");
    const char *source = path_join(directory, "src");
    bool src_layout = is_directory(source) && !file_exists(path_join(source, "__init__.py"));
    cJSON *project = json_push_object(install->projects);
    json_set_text(project, "name",
                  requirement_name(json_text(about, "name", setup_name(directory))));
    json_set_text(project, "version", json_text(about, "version", "0"));
    json_set_text(project, "directory", directory);
    json_set_text(project, "source", src_layout ? source : directory);
    json_set(project, "scripts", json_copy(json_get(about, "scripts")));
    json_set(project, "entry_points", json_copy(json_get(about, "entry-points")));
}

void requirements_add_project(struct requirements *wanted, const char *directory,
                              const struct strings *extras)
{
    if (!directory)
        return;
    const cJSON *manifest = manifest_read(directory, "pyproject.toml");
    if (first_visit(wanted, "project", directory)) {
        strings_add_all(&wanted->install->watched, path_join(directory, "pyproject.toml"),
                        path_join(directory, "setup.py"), path_join(directory, "setup.cfg"));
        link_project(wanted->install, directory, manifest);
        add_list(wanted, toml_get(manifest, "project.dependencies"));
        add_poetry_table(wanted, directory, toml_get(manifest, "tool.poetry.dependencies"));
        add_setup_list(wanted, directory, "install_requires");
    }
    strings_each(item, extras) {
        const char *extra = text_trim(item);
        if (!first_visit(wanted, text_format("extra %s", extra), directory))
            continue;
        add_list(wanted, json_get(toml_get(manifest, "project.optional-dependencies"), extra));
        add_list(wanted, json_get(toml_get(manifest, "tool.poetry.extras"), extra));
        add_setup_list(wanted, directory, extra);
    }
}

static void add_group(struct requirements *wanted, const cJSON *groups, const char *name)
{
    if (!name || !first_visit(wanted, "group", name))
        return;
    add_list(wanted, json_get(groups, name));
    json_each(item, json_get(groups, name))
        add_group(wanted, groups, json_text(item, "include-group", NULL));
}

/* The members that are meant for tests, or else for development. */
static struct strings names_for_tests(const cJSON *table)
{
    struct strings tests = {0}, development = {0};
    json_each(member, table) {
        if (text_in(member->string, test_names))
            strings_add(&tests, member->string);
        else if (text_in(member->string, development_names))
            strings_add(&development, member->string);
    }
    return tests.count ? tests : development;
}

/* uv installs these unasked, so the tests may count on them. */
static void add_default_groups(struct strings *names, const cJSON *manifest)
{
    const cJSON *settings = toml_get(manifest, "tool.uv");
    struct strings listed = json_strings(settings, "default-groups");
    bool all = text_equal(json_text(settings, "default-groups", ""), "all");
    json_each(group, json_get(manifest, "dependency-groups"))
        if (group->string && (all || strings_contain(&listed, group->string)))
            strings_add_unique(names, group->string);
}

static void add_file(struct requirements *wanted, const char *path, bool constraints);

/* Paths in a requirements file start from where pip runs, but for those of other such files. */
static void add_local(struct requirements *wanted, const char *place)
{
    struct strings extras = extras_of(place);
    place += text_starts(place, "file:") ? strlen("file:") : 0;
    const char *path = tree_path(wanted->directory, text_copy(place, strcspn(place, "[; #")));
    if (path && !is_directory(path)) {
        install_reads(wanted->install, path);
        strings_add_unique(&wanted->plain, text_format("./%s", path));
    } else {
        requirements_add_project(wanted, path, &extras);
    }
}

static void add_line(struct requirements *wanted, const char *line, const char *file,
                     bool constraints)
{
    size_t length = *line != '-' ? 0 : line[1] == '-' ? strcspn(line, " \t=") : strnlen(line, 2);
    const char *option = text_copy(line, length);
    const char *rest = line + length + strspn(line + length, " \t=");
    bool local = *rest == '.' || text_starts(rest, "file:") ||
                 (!strstr(rest, "://") && memchr(rest, '/', strcspn(rest, " ;")));
    if (text_is(option, "-r", "--requirement", "-c", "--constraint")) {
        add_file(wanted, tree_path(path_parent(file), rest),
                 constraints || text_is(option, "-c", "--constraint"));
    } else if (text_is(option, "-f", "--find-links") && !strstr(rest, "://")) {
        const char *path = tree_path(path_parent(file), rest);
        install_reads(wanted->install, path);
        strings_add_unique(&wanted->options, text_format("--find-links ./%s", path ? path : ""));
    } else if (!text_is(option, "", "-e", "--editable")) {
        /* Another index is the proxy's to refuse. Building from source is the operator's choice. */
        if (!text_is(option, "--no-binary", "--only-binary", "--require-hashes"))
            strings_add_unique(&wanted->options, line);
    } else if (constraints) {
        strings_add_unique(&wanted->constraints, rest);
    } else if (local) {
        add_local(wanted, rest);
    } else {
        add_requirement(wanted, rest);
    }
}

static void add_file(struct requirements *wanted, const char *path, bool constraints)
{
    if (!path || !first_visit(wanted, constraints ? "constraints" : "file", path))
        return;
    strings_add(&wanted->install->watched, path);
    const char *text = project_read(path);
    struct strings lines = text_split(text ? text : "", '\n');
    const char *begun = "";
    strings_each(raw, &lines) {
        const char *comment = raw[0] == '#' ? raw : strstr(raw, " #");
        const char *line = text_trim(comment ? text_copy(raw, (size_t)(comment - raw)) : raw);
        bool continued = text_ends(line, "\\");
        begun = text_format("%s%.*s", begun, (int)strlen(line) - continued, line);
        if (!continued && *begun)
            add_line(wanted, text_trim(begun), path, constraints);
        begun = continued ? begun : "";
    }
}

static void add_usual_files(struct requirements *wanted, const char *directory)
{
    const char *const kinds[] = {
        "{requirements,requirements/{base,main,common}}.txt",
        "{requirements{-,_,.,/}test{,s,ing},test{,s}{-,_,/}requirements}.txt",
        "{requirements{-,_,.,/}dev{,elopment},dev{-,_}requirements}.txt",
    };
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        struct strings files = tree_glob(path_join(directory, kinds[kind]));
        strings_each(file, &files)
            add_file(wanted, file, false);
        /* Those for development stand in for those for tests. */
        if (kind > 0 && files.count)
            break;
    }
}

void requirements_gather(struct requirements *wanted)
{
    const char *directory = wanted->directory;
    const cJSON *manifest = manifest_read(directory, "pyproject.toml");
    const cJSON *groups = json_get(manifest, "dependency-groups");
    const cJSON *poetry_groups = toml_get(manifest, "tool.poetry.group");
    wanted->extras = names_for_tests(toml_get(manifest, "project.optional-dependencies"));
    wanted->groups = names_for_tests(groups ? groups : poetry_groups);
    add_default_groups(&wanted->groups, manifest);
    struct strings extras = {0};
    strings_add_table(&extras, test_names);
    strings_extend(&extras, &wanted->extras);
    requirements_add_project(wanted, directory, &extras);
    add_setup_list(wanted, directory, "tests_require");
    strings_each(name, &wanted->groups) {
        add_group(wanted, groups, name);
        add_poetry_table(wanted, directory,
                         json_get(json_get(poetry_groups, name), "dependencies"));
    }
    add_list(wanted, toml_get(manifest, "tool.uv.dev-dependencies"));
    add_poetry_table(wanted, directory, toml_get(manifest, "tool.poetry.dev-dependencies"));
    add_usual_files(wanted, directory);
}
