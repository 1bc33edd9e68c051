#include "inspect/formats/lines.h"

#include "common/path.h"
#include "inspect/languages/language.h"
#include "inspect/project/index.h"

#include <stdlib.h>
#include <string.h>

enum { INERT, MISSED, COVERED };

struct measured_file {
    const char *text;
    unsigned char *states; /* by line; the first is that of the file as a whole */
    size_t last;
    bool has_lines;
};

struct line_table line_table_start(const struct results *results)
{
    struct line_table table = {0};
    strings_each(path, &results->coverage) {
        struct measured_file *file = arena_new(struct measured_file, 1);
        file->text = project_read(path) ?: "";
        file->last = text_split(file->text, '\n').count;
        file->states = arena_new(unsigned char, file->last + 1);
        map_put(&table.files, path, file);
    }
    return table;
}

static void raise_lines(struct measured_file *file, size_t first, size_t last, unsigned char state)
{
    for (size_t line = first; line <= last && line <= file->last; line++) {
        if (state > file->states[line])
            file->states[line] = state;
    }
}

void line_table_add(struct line_table *table, const char *path, unsigned long first,
                    unsigned long last, bool covered)
{
    struct measured_file *file = map_get(&table->files, path);
    if (!file)
        return;
    raise_lines(file, 0, 0, covered ? COVERED : MISSED);
    raise_lines(file, first, last, covered ? COVERED : MISSED);
    file->has_lines |= first > 0;
}

static void complete(struct measured_file *file, TSNode node, bool in_function)
{
    size_t first = node_line(node), last = node_last_line(node);
    unsigned char state = INERT;
    if (node_is_any(node, "function_definition", "function_declaration", "method_declaration",
                    "func_literal")) {
        in_function = true;
        state = file->has_lines ? INERT : MISSED;
    } else if (!in_function &&
               node_is_any(node, "declaration", "preproc_def", "const_declaration",
                           "preproc_function_def", "var_declaration", "type_declaration",
                           "import_declaration", "type_definition")) {
        state = node_find_any(node, "func_literal").count ? INERT : file->states[0];
    } else if (node_is_any(node, "expression_statement", "return_statement", "declaration",
                           "parenthesized_expression", "condition_clause") &&
               !node_find_any(node, "func_literal", "lambda_expression").count) {
        for (size_t line = first; line <= last && line <= file->last; line++)
            state = file->states[line] > state ? file->states[line] : state;
    }
    raise_lines(file, first, last, state);
    struct nodes children = state == INERT ? node_children(node) : (struct nodes){0};
    for (size_t i = 0; i < children.count; i++)
        complete(file, children.items[i], in_function);
}

void line_table_report(const struct line_table *table, struct results *results)
{
    strings_each(path, &results->coverage) {
        struct measured_file *file = map_get(&table->files, path);
        if (!file || file->states[0] == INERT)
            continue;
        struct syntax syntax;
        struct error ignored;
        size_t length = strlen(file->text);
        const struct language *language = language_of(path, file->text, length);
        if (language && syntax_parse(language, file->text, length, &syntax, &ignored))
            complete(file, syntax.root, false);
        results_measure(results, path);
        for (unsigned line = 1; line <= file->last; line++) {
            if (file->states[line] != INERT)
                results_add_line(results, path, line, file->states[line] == COVERED, NULL);
        }
    }
}

/* Each line is "COUNT:NUMBER:SOURCE", with "-" for no code and "#####" for a count of none. */
void gcov_read(struct line_table *table, const char *text)
{
    const char *path = "";
    struct strings lines = text_split(text, '\n');
    strings_each(line, &lines) {
        const char *count = line + strspn(line, " "), *colon = strchr(line, ':');
        char *rest = NULL;
        unsigned long number = colon ? strtoul(colon + 1, &rest, 10) : 0;
        if (!rest || *rest != ':')
            continue;
        if (number == 0 && text_starts(rest, ":Source:"))
            path = path_normalise(rest + strlen(":Source:"));
        else if (number && strchr("#=123456789", *count))
            line_table_add(table, path, number, number, !strchr("#=", *count));
    }
}
