#include "front/toolchains/host_packages.h"

#include "common/files.h"
#include "common/languages.h"
#include "common/path.h"
#include "common/secrets.h"
#include "front/toolchains/installation.h"
#include "front/toolchains/links.h"

#include <string.h>

/* The words of a `host` row. */
enum { KIND, PROGRAMS, VARIABLE, PLACES, BELOW, PARTS };

void packages_name(const char *variable, const char *path, struct exposure *exposure)
{
    strings_add(&exposure->env, text_format("%s=%s", variable, path));
    facts_each(row, "implies") {
        const char *value = strings_join(&(struct strings){row->items + 2, row->count - 2}, " ");
        /* A list of options has no way to quote a space. */
        if (text_equal(row->items[0], variable) && !(strchr(value, ' ') && strchr(path, ' ')))
            strings_add(&exposure->env,
                        text_format("%s=%s", row->items[1], text_substitute(value, "%", path)));
    }
}

static struct strings usual_places(const struct strings *row)
{
    struct strings patterns = text_split(row->items[PLACES], '|'), places = {0};
    strings_each(pattern, &patterns) {
        const char *top = *pattern == '$'   ? directory_from(pattern + 1, NULL)
                          : *pattern == '~' ? directory_from(NULL, ".")
                                            : "/";
        const char *rest = *pattern == '$' ? "." : strchr(pattern, '/') + 1;
        struct strings found = top ? paths_matching(top, rest) : (struct strings){0};
        strings_each(place, &found)
            strings_add_unique(&places, path_join(place, row->items[BELOW]));
    }
    return places;
}

static struct strings filled(const struct strings *row, struct strings places)
{
    struct strings kept = {0};
    strings_each(place, &places)
        if (paths_matching(place, path_join(row->items[PARTS], "*")).count)
            strings_add(&kept, place);
    return kept;
}

/* The manager's home holds its settings, so one that is named stands for the packages in it. */
static struct strings named_place(const struct strings *row, const char *named)
{
    const char *whole = named[0] == '/' ? named : path_join(resolved_path(".") ?: "/", named);
    const char *below = path_normalise(path_join(whole, row->items[BELOW]));
    struct strings places = {0};
    strings_add(&places, is_directory(below) ? below : path_normalise(whole));
    return places;
}

static bool show_parts(struct sandbox *sandbox, const struct strings *row, const char *place,
                       struct error *err)
{
    struct strings parts = paths_matching(place, row->items[PARTS]);
    strings_each(part, &parts) {
        const char *resolved = resolved_path(part);
        /* Jobs see it anyway, and the repository would choose where it leads. */
        if (!resolved || leads_into_workspace(sandbox, part))
            continue;
        if (!mount_allowed(resolved, sandbox->policy, err))
            return fail_context(err, "--host-packages %s", row->items[KIND]);
        if (!in_userland(part))
            strings_add(&sandbox->host_packages.ro, part);
        if (text_equal(path_base(part), "bin"))
            strings_add(&sandbox->host_packages.path, part);
    }
    return true;
}

/* A policy serves many hosts, so a kind that this one lacks is no error; a missing directory is. */
static bool show_kind(struct sandbox *sandbox, const struct strings *row, const char *named,
                      struct error *err)
{
    const char *variable = row->items[VARIABLE];
    struct strings places = filled(row, named ? named_place(row, named) : usual_places(row));
    if (!places.count)
        return !named || fail(err, "--host-packages %s=%s: there are no such packages there",
                              row->items[KIND], named);
    bool is_list = text_ends(variable, "PATH");
    places.count = is_list ? places.count : 1;
    strings_each(place, &places)
        if (!show_parts(sandbox, row, place, err))
            return false;
    /* An empty last entry keeps the system's. */
    packages_name(variable, text_format("%s%s", strings_join(&places, ":"), is_list ? ":" : ""),
                  &sandbox->host_packages);
    return true;
}

static const char *kind_of(const char *choice)
{
    return text_copy(choice, strcspn(choice, "="));
}

bool host_packages_find(struct sandbox *sandbox, struct error *err)
{
    struct strings *chosen = &sandbox->options.network.host_packages, kinds = {0};
    struct strings given = json_strings(sandbox->policy, "host_packages");
    strings_extend(&given, chosen);
    *chosen = text_words(strings_join(&given, ","), ",");
    facts_each(row, "host") {
        const char *last = NULL;
        strings_add(&kinds, row->items[KIND]);
        strings_each(choice, chosen)
            last = text_equal(kind_of(choice), row->items[KIND]) ? choice : last;
        const char *sign = last ? strchr(last, '=') : NULL;
        if (sign && !sign[1])
            return fail(err, "--host-packages %s names no directory", last);
        if (last && !show_kind(sandbox, row, sign ? sign + 1 : NULL, err))
            return false;
    }
    strings_each(choice, chosen)
        if (!strings_contain(&kinds, kind_of(choice)))
            return fail(err, "--host-packages takes %s, each with an optional =DIR; not '%s'",
                        strings_join(&kinds, ", "), choice);
    return true;
}

const char *host_packages_unshown(const struct sandbox *sandbox, const struct strings *programs)
{
    facts_each(row, "host") {
        bool wanted = false;
        strings_each(program, programs)
            wanted = wanted || fact_matches(row->items[PROGRAMS], program);
        strings_each(choice, &sandbox->options.network.host_packages)
            wanted = wanted && !text_equal(kind_of(choice), row->items[KIND]);
        if (wanted && filled(row, usual_places(row)).count)
            return row->items[KIND];
    }
    return NULL;
}
