/* pytest's part of the INI and TOML files that it shares with other tools. */
#include "common/path.h"
#include "inspect/frameworks/python/python.h"
#include "inspect/project/index.h"

#include <string.h>

static const char *const own_files[] = {"pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml",
                                        NULL};
static const char *const shared_files[] = {"pyproject.toml", "tox.ini", "setup.cfg", NULL};

struct division {
    struct buffer runner, rest;
    struct buffer strays; /* sections of `rest` that reach pytest by dotted keys or inline tables */
};

/* The delimiter of the multi-line string that is open after this line, or NULL. */
static const char *open_string(const char *line, const char *open)
{
    for (const char *at = line; *at; at++) {
        if (*at == '\\' && at[1] && (!open || open[0] == '"')) {
            at++;
        } else if (open && text_starts(at, open)) {
            at += strlen(open) - 1;
            open = NULL;
        } else if (!open && *at == '#') {
            break;
        } else if (!open && (*at == '"' || *at == '\'')) {
            open = text_copy(at, at[1] == *at && at[2] == *at ? 3 : 1);
            at += strlen(open) - 1;
        }
    }
    return open && strlen(open) == 3 ? open : NULL;
}

/* The section's name without quotes and spaces, or NULL if the line starts none. */
static const char *section_name(const char *line)
{
    struct buffer name = {0};
    if (*line != '[')
        return NULL;
    for (const char *at = line; *at && *at != ']'; at++) {
        if (!strchr("[\"' \t", *at))
            buffer_add(&name, at, 1);
    }
    return strchr(buffer_text(&name), ',') ? NULL : buffer_text(&name);
}

static bool is_runner_section(const char *name)
{
    return text_is(name, "pytest", "tool:pytest", "tool.pytest") ||
           text_starts(name, "tool.pytest.") || text_ends(name, "pytest11") || strchr(name, '\\');
}

static void add_section(struct division *division, const char *name, const char *text)
{
    bool may_nest = text_is(name, "", "tool") && (strstr(text, "pytest") || strchr(text, '\\'));
    buffer_add_text(is_runner_section(name) ? &division->runner : &division->rest, text);
    if (!is_runner_section(name) && (may_nest || strstr(text, "pytest11")))
        buffer_add_text(&division->strays, text);
}

static struct division divide(const char *path, const char *text)
{
    struct division division = {0};
    struct buffer section = {0};
    const char *name = "", *open = NULL;
    bool is_toml = text_ends(path, ".toml");
    struct strings lines = text_split(text_starts(text, "\xef\xbb\xbf") ? text + 3 : text, '\n');
    strings_each(line, &lines) {
        const char *trimmed = text_trim(line);
        if (!open && (!*trimmed || *trimmed == '#'))
            continue;
        const char *next = open ? NULL : section_name(is_toml ? trimmed : line);
        if (next) {
            add_section(&division, name, buffer_text(&section));
            section = (struct buffer){0};
            name = next;
        }
        buffer_format(&section, "%s\n", line);
        open = is_toml ? open_string(line, open) : NULL;
    }
    add_section(&division, name, buffer_text(&section));
    return division;
}

const char *pytest_settings_of(const char *directory)
{
    struct buffer settings = {0};
    for (const char *const *name = own_files; *name; name++) {
        const char *text = project_read(path_join(directory, *name));
        if (text)
            buffer_format(&settings, "%s\n", text);
    }
    for (const char *const *name = shared_files; *name; name++) {
        const char *text = project_read(path_join(directory, *name));
        struct division division = divide(*name, text ? text : "");
        buffer_add_text(&settings, buffer_text(&division.runner));
    }
    return buffer_text(&settings);
}

struct strings pytest_setting(const char *settings, const char *key)
{
    struct strings words = {0}, lines = text_split(settings, '\n');
    bool within = false;
    strings_each(line, &lines) {
        const char *at = line;
        if (!strchr(" \t\"'", *line)) {
            within = text_equal(text_copy(line, strcspn(line, " =")), key);
            at += strcspn(line, "=");
        }
        while (within && *at) {
            size_t length = strcspn(at, " \t\r=,[]\"'");
            if (length)
                strings_add(&words, text_copy(at, length));
            at += length ? length : 1;
        }
    }
    return words;
}

bool pytest_pin_settings(const struct changed_file *file, struct pin *pin)
{
    const char *name = path_base(file->path);
    if (text_in(name, own_files)) {
        pin->kind = PIN_RUNNER;
        return true;
    }
    if (!text_in(name, shared_files))
        return false;
    struct division before = divide(name, file->before.text);
    struct division after = divide(name, file->after.text);
    bool whole = file->before.is_link || file->after.is_link || file->after.too_large ||
                 strlen(file->after.text) != file->after.length ||
                 !text_equal(buffer_text(&before.strays), buffer_text(&after.strays));
    if (whole) {
        pin->kind = PIN_RUNNER;
    } else if (!text_equal(buffer_text(&before.runner), buffer_text(&after.runner))) {
        pin->kind = PIN_RUNNER;
        pin->text = text_format("%s%s", buffer_text(&after.rest), buffer_text(&before.runner));
    } else if (pin->kind == PIN_RUNNER) {
        pin->kind = PIN_NOTHING;
    }
    return true;
}
