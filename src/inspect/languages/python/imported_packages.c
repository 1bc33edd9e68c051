/* What Python's installations hold and what the project declares, found without running either. */
#include "common/files.h"
#include "common/path.h"
#include "common/words.h"
#include "inspect/languages/python/manifest.h"
#include "inspect/languages/python/names.h"

#include <ctype.h>
#include <string.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."

struct installed {
    struct strings modules, distributions;
    struct buffer hooks; /* the source of editable installs' finders */
    bool is_complete;    /* a standard library was seen, and so was every directory on the path */
};

static const char *normalised(const char *name, size_t length)
{
    char *copy = text_copy(name, length);
    for (char *at = copy; *at; at++)
        *at = (char)(strchr("-.", *at) ? '_' : tolower((unsigned char)*at));
    return copy;
}

static struct strings entries_of(const char *directory)
{
    struct strings names = {0};
    struct error ignored;
    const char *real = resolved_path(directory);
    if (real)
        (void)directory_names(AT_FDCWD, real, &names, &ignored);
    return names;
}

static struct strings lines_of(const char *path)
{
    struct buffer content = {0};
    struct error ignored;
    const char *real = resolved_path(path);
    bool is_read =
        real && file_read_beneath(path_parent(real), path_base(real), MIB, &content, &ignored);
    return text_split(is_read ? buffer_text(&content) : "", '\n');
}

static void add_directory(struct installed *installed, const char *directory, bool is_site);

static void add_path_file(struct installed *installed, const char *directory, const char *name)
{
    struct strings lines = lines_of(path_join(directory, name));
    strings_each(raw, &lines) {
        const char *line = text_trim(raw);
        if (text_starts(line, "import") || text_ends(name, ".py")) {
            buffer_format(&installed->hooks, "%s\n", line);
        } else if (*line && *line != '#') {
            const char *entry = *line == '/' ? line : path_join(directory, line);
            installed->is_complete &= is_directory(entry) || !strstr(name, "editable");
            installed->is_complete &= !text_ends(entry, ".egg") || is_directory(entry);
            add_directory(installed, entry, false);
        }
    }
}

static void add_directory(struct installed *installed, const char *directory, bool is_site)
{
    struct strings names = entries_of(directory);
    strings_each(name, &names) {
        if (text_is(path_extension(name), ".dist-info", ".egg-info", ".egg-link", ".egg")) {
            size_t length = strlen(name) - strlen(path_extension(name));
            size_t unversioned = text_ends(name, ".egg-link") ? length : strcspn(name, "-");
            strings_add(&installed->distributions,
                        normalised(name, unversioned < length ? unversioned : length));
        } else if (is_site && (text_ends(name, ".pth") ||
                               (strstr(name, "editable") && text_ends(name, ".py")))) {
            add_path_file(installed, directory, name);
        } else if (text_is(path_extension(name), "", ".py", ".pyc", ".so") &&
                   /* The workspace's own files are looked up as the patch leaves them. */
                   (is_site || !path_within(directory, resolved_path(".")))) {
            strings_add(&installed->modules, stem_of(name));
        }
    }
}

/* Whether it holds a standard library. */
static bool add_prefix(struct installed *installed, const char *prefix)
{
    static const char *const libraries[] = {"lib", "lib64", "local/lib", "local/lib64"};
    static const char *const places[] = {".", "lib-dynload", "site-packages", "dist-packages"};
    bool has_library = false;
    for (size_t i = 0; i < COUNT_OF(libraries); i++) {
        struct strings names = entries_of(path_join(prefix, libraries[i]));
        strings_each(name, &names) {
            if (!text_starts(name, "python3") && !text_starts(name, "pypy3"))
                continue;
            const char *version = path_join(path_join(prefix, libraries[i]), name);
            has_library |= file_exists(path_join(version, "os.py"));
            for (size_t j = 0; j < COUNT_OF(places); j++)
                add_directory(installed, path_join(version, places[j]), true);
        }
    }
    return has_library;
}

static const struct installed *installed_for(struct world *world)
{
    static struct installed installed;
    static bool is_known;
    if (is_known)
        return &installed;
    SCOPED_LASTING;
    is_known = true;
    installed = (struct installed){.is_complete = true};
    struct strings pythons = world->review->request->pythons, prefixes = {0};
    strings_each(python, &pythons) {
        const char *prefix = path_parent(path_parent(python)), *real = resolved_path(python);
        strings_add_unique(&prefixes, prefix);
        if (real)
            strings_add_unique(&prefixes, path_parent(path_parent(real)));
        struct strings settings = lines_of(path_join(prefix, "pyvenv.cfg"));
        strings_each(setting, &settings) {
            if (text_starts(setting, "home = "))
                strings_add_unique(&prefixes, path_parent(text_trim(strchr(setting, '=') + 1)));
        }
    }
    bool has_library = false;
    strings_each(prefix, &prefixes) {
        has_library |= add_prefix(&installed, prefix);
    }
    installed.is_complete &= has_library;
    return &installed;
}

struct declared {
    struct strings always, sometimes; /* the latter only on some platforms or versions */
    bool is_mentioned;                /* the name being looked for stands in some manifest */
};

static void add_requirement(struct declared *declared, const char *text)
{
    size_t length = strspn(text, NAME_CHARACTERS);
    const char *name = normalised(text, length);
    if (isalpha((unsigned char)*text) && !text_equal(name, "python"))
        strings_add(strchr(text, ';') ? &declared->sometimes : &declared->always, name);
}

/* Every manifest lists requirements under a telling key: as strings, or as the keys of a table. */
static void add_declared(struct declared *declared, const cJSON *table, bool telling)
{
    json_each(member, table) {
        const char *key = member->string ?: "";
        bool in_pipfile = !table->string && text_ends(key, "packages") && cJSON_IsObject(member);
        if (telling && !cJSON_IsArray(member))
            add_requirement(declared, *key ? key : cJSON_GetStringValue(member) ?: "");
        else if (!text_starts(key, "python_"))
            add_declared(declared, member,
                         telling || in_pipfile || strstr(key, "dependenc") ||
                             strstr(key, "_require"));
    }
}

static void read_declarations(struct world *world, const char *directory, const char *module,
                              struct declared *declared)
{
    struct strings names = world_list(world, directory);
    strings_each(name, &names) {
        bool is_list = (strstr(name, "requirements") || text_ends(directory, "requirements")) &&
                       text_is(path_extension(name), ".txt", ".in");
        bool is_manifest = word_in(name, "pyproject.toml setup.py setup.cfg Pipfile");
        if (text_equal(name, "requirements") && !text_ends(directory, "requirements"))
            read_declarations(world, path_join(directory, name), module, declared);
        if (!is_list && !is_manifest && !text_ends(name, ".lock") &&
            !word_in(name, "tox.ini noxfile.py environment.yml environment.yaml Dockerfile"))
            continue;
        const char *text = world_read(world, path_join(directory, name));
        declared->is_mentioned |= text && strcasestr(text, module);
        if (text && is_manifest)
            add_declared(declared, manifest_parse(name, text), false);
        struct strings lines = text_split(text && is_list ? text : "", '\n');
        strings_each(line, &lines) {
            add_requirement(declared, text_trim(line));
        }
    }
}

static bool is_distribution_of(const char *distribution, const char *module)
{
    module = normalised(module, strlen(module));
    return word_in(distribution, text_format("%s py%s python_%s %s_python %s_binary %spy", module,
                                             module, module, module, module, module)) ||
           word_in(text_format("%s:%s", module, distribution),
                   "pil:pillow bs4:beautifulsoup4 sklearn:scikit_learn skimage:scikit_image "
                   "cv2:opencv_python attr:attrs rest_framework:djangorestframework");
}

struct ruling python_rule_on_package(struct world *world, const char *path, const char *name)
{
    const struct installed *installed = installed_for(world);
    const char *hooks = installed->hooks.data ? installed->hooks.data : "";
    const char *source = world_read(world, path);
    if (!installed->is_complete || *name == '_' || strings_contain(&installed->modules, name) ||
        strstr(hooks, text_format("'%s", name)) || strstr(hooks, text_format("\"%s", name)) ||
        (source && (strstr(source, "# /// script") || strstr(source, "sys.path") ||
                    strstr(source, "importorskip"))))
        return (struct ruling){.standing = STANDS};

    struct declared declared = {0};
    struct strings directories = directories_above(path);
    strings_each(directory, &directories) {
        read_declarations(world, directory, name, &declared);
    }
    bool all_installed = true;
    strings_each(distribution, &declared.always) {
        if (strings_contain(&installed->distributions, distribution))
            continue;
        if (is_distribution_of(distribution, name))
            return (struct ruling){NOT_INSTALLED, .name = name};
        all_installed = false;
    }
    strings_each(distribution, &declared.sometimes) {
        all_installed &= strings_contain(&installed->distributions, distribution);
    }
    if (!all_installed || declared.is_mentioned)
        return (struct ruling){.standing = STANDS};
    struct ruling ruling = {LACKS_PACKAGE, name, .alternatives = python_standard_modules()};
    strings_extend(&ruling.alternatives, &installed->modules);
    strings_add(&directories, "src");
    strings_each(directory, &directories) {
        struct strings entries = world_list(world, directory);
        strings_each(entry, &entries) {
            strings_add(&ruling.alternatives, stem_of(entry));
        }
    }
    return ruling;
}
