/* The diff on the HTML page, with coverage and findings in its margin. */
#include "common/map.h"
#include "front/report/html.h"

#include <stdlib.h>
#include <string.h>

struct margin {
    struct map coverage; /* by line: the cell */
    struct map findings; /* by line: a buffer of rows */
};

static struct margin margin_of(const cJSON *record, const char *path)
{
    struct margin margin = {0};
    const cJSON *coverage = json_get(json_get(record, "coverage"), path);
    json_each(line, json_get(coverage, "covered"))
        map_put(&margin.coverage, text_format("%d", line->valueint),
                "<td class=\"covered\" title=\"a passing test executes this line\">&#10003;</td>");
    json_each(line, json_get(coverage, "missed"))
        map_put(&margin.coverage, text_format("%d", line->valueint),
                "<td class=\"missed\" title=\"no passing test executes this line\">&#10007;</td>");
    json_each(finding, json_get(record, "findings")) {
        if (!text_equal(json_text(finding, "path", NULL), path))
            continue;
        const char *line = text_format("%d", json_int(finding, "line", 0));
        struct buffer *rows = map_get(&margin.findings, line);
        rows = rows ? rows : arena_new(struct buffer, 1);
        map_put(&margin.findings, line, rows);
        buffer_format(rows,
                      "<tr><td colspan=\"3\"></td><td class=\"remark %s\"><b>%s</b> %s</td></tr>\n",
                      by_severity(finding, "reject", "review", "note"),
                      markup_field(finding, "code"), markup_field(finding, "message"));
    }
    return margin;
}

static void add_remarks(const struct margin *margin, const char *line, struct buffer *out)
{
    const struct buffer *rows = map_get(&margin->findings, line);
    if (rows)
        buffer_add_text(out, rows->data);
}

/* The number after `sign` in a hunk's header. */
static unsigned long first_line(const char *header, char sign)
{
    const char *at = strchr(header, sign);
    return at ? strtoul(at + 1, NULL, 10) : 0;
}

static void add_hunks(const char *hunks, const struct margin *margin, struct buffer *out)
{
    unsigned long old = 0, new = 0;
    struct strings lines = text_split(hunks, '\n');
    strings_each(line, &lines) {
        if (line[0] == '@') {
            old = first_line(line, '-');
            new = first_line(line, '+');
        }
        if (!line[0])
            continue;
        if (!strchr("+- ", line[0])) {
            buffer_format(out, "<tr class=\"hunk\"><td colspan=\"3\"></td><td>%s</td></tr>\n",
                          markup_text(line));
            continue;
        }
        const char *before = line[0] == '+' ? "" : text_format("%lu", old++);
        const char *after = line[0] == '-' ? "" : text_format("%lu", new ++);
        const char *mark = map_get(&margin->coverage, after);
        /* With its newline, a carriage return is seen to be a line ending. */
        const char *text = text_format("%s%s", line, text_ends(line, "\r") ? "\n" : "");
        buffer_format(out, "<tr data-sign=\"%c\"><td>%s</td><td>%s</td>%s<td>%s</td></tr>\n",
                      line[0], before, after, mark ? mark : "<td></td>", markup_text(text));
        add_remarks(margin, after, out);
    }
}

void html_add_diff(const cJSON *record, struct buffer *out)
{
    if (json_first(json_get(record, "diff")))
        buffer_add_text(out, "<h2>Changes</h2>\n");
    json_each(file, json_get(record, "diff")) {
        const char *hunks = json_text(file, "hunks", "(too large to show)");
        struct margin margin = margin_of(record, json_text(file, "path", ""));
        buffer_format(
            out,
            "<details class=\"file\" open><summary><code>%s</code> <span class=\"place\">%s"
            "</span></summary><table class=\"diff\">\n",
            markup_field(file, "path"), markup_field(file, "status"));
        add_remarks(&margin, "0", out);
        add_hunks(*hunks ? hunks : "(binary, or no line changed)", &margin, out);
        buffer_add_text(out, "</table></details>\n");
    }
}
