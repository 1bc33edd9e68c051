/* Finds the sections of a patch among mail headers, prose and Markdown. */
#include "inspect/patch/internal.h"

#include <fnmatch.h>
#include <string.h>

#define HEX_DIGITS "0123456789abcdef"
#define SHA1_DIGITS 40
#define SHA256_DIGITS 64

struct parser {
    struct patch *patch;
    struct lines lines;
    size_t at;
    struct section *section; /* that takes further hunks, or NULL */
    bool new_commit;
    bool fenced;        /* a section began right below a fence, which is still open */
    bool lists_allowed; /* the last hunk has ended by its counts, or at a fence */
};

static const struct {
    const char *start, *what;
} foreign_forms[] = {
    {"diff --cc ", "a combined diff of a merge; use 'git diff PARENT MERGE'"},
    {"diff --combined ", "a combined diff of a merge; use 'git diff PARENT MERGE'"},
    {"***************\n", "a context diff; use 'diff -u' or 'git diff'"},
    {"Content-Transfer-Encoding: quoted-printable", "an encoded mail; use 'git mailinfo'"},
    {"Content-Transfer-Encoding: base64", "an encoded mail; use 'git mailinfo'"},
};

/* The lines that may follow "diff --git", and the member that each one sets. */
static const struct {
    const char *start;
    size_t member;
} git_headers[] = {
    {"old mode ", offsetof(struct section, old_mode)},
    {"new mode ", offsetof(struct section, new_mode)},
    {"deleted file mode ", offsetof(struct section, old_mode)},
    {"new file mode ", offsetof(struct section, new_mode)},
    {"rename from ", offsetof(struct section, from)},
    {"rename to ", offsetof(struct section, to)},
    {"copy from ", offsetof(struct section, from)},
    {"copy to ", offsetof(struct section, to)},
    {"index ", offsetof(struct section, index)},
};

static struct line current(const struct parser *parser)
{
    return line_at(&parser->lines, parser->at);
}

/* Not trimmed, since a name may end in a space. */
static char *rest_of(struct line line, size_t skip)
{
    char *text = text_copy(line.text + skip, line.length - skip);
    text[strcspn(text, "\r\n")] = '\0';
    return text;
}

static bool read_git_header(struct section *section, struct line line)
{
    section->creates |= line_starts(line, "new file mode ");
    section->deletes |= line_starts(line, "deleted file mode ");
    section->copies |= line_starts(line, "copy from ");
    for (size_t i = 0; i < COUNT_OF(git_headers); i++) {
        if (line_starts(line, git_headers[i].start)) {
            const char *value = name_read(rest_of(line, strlen(git_headers[i].start)));
            memcpy((char *)section + git_headers[i].member, &value, sizeof value);
            return true;
        }
    }
    return line_starts(line, "similarity index ") || line_starts(line, "dissimilarity index ");
}

/* Tools end a name with a tab if anything follows it; a copy from a terminal makes that spaces. */
static const char *with_tab(const char *text)
{
    if (strchr(text, '\t'))
        return text;
    for (const char *at = text; (at = strchr(at, ' ')); at++)
        if (fnmatch(" [12]??[0-9]-[01]?-[0-3]? [0-2]?:??:??", text_copy(at, strnlen(at, 20)), 0) ==
            0)
            return text_format("%s\t%s", text_trim(text_copy(text, (size_t)(at - text))), at + 1);
    return text_trim(text);
}

/* `diff -N` dates a file that is absent to the epoch, in the local time zone. */
static void read_name_line(struct section *section, struct line line, const char **name,
                           bool *absent)
{
    const char *text = with_tab(rest_of(line, strlen("--- "))), *stamp = strchrnul(text, '\t');
    const char *read = name_read(text + strspn(text, " "));
    section->generated |= strchr(stamp, ':') != NULL;
    *absent |= text_is(read, "/dev/null", "a/dev/null", "b/dev/null") ||
               ((text_starts(stamp, "\t1970-01-01 ") || text_starts(stamp, "\t1969-12-31 ")) &&
                strstr(line_text(line, 0), ":00.000000000 "));
    if (!text_ends(read, "/dev/null"))
        *name = read;
}

static bool read_binary(struct parser *parser, struct section *section, struct error *err)
{
    size_t start = parser->at++;
    while (line_starts(current(parser), "literal ") || line_starts(current(parser), "delta ")) {
        while (line_trimmed(current(parser)).length > 0)
            parser->at++;
        if (parser->at++ >= parser->lines.count)
            return fail(err, CUT_OFF ": it ends within binary data");
    }
    section->binary = (struct lines){parser->lines.items + start, parser->at - start};
    if (!section->index)
        return fail(err, "the binary data at line %zu has no 'index' line", start + 1);
    parser->patch->sha256 |= strspn(section->index, HEX_DIGITS) == SHA256_DIGITS;
    return true;
}

static bool refuse_binary(struct parser *parser, const char *name, struct error *err)
{
    parser->patch->fault = text_starts(name, "b/") ? name + 2 : name;
    return fail(err,
                "the patch says that the binary file %s differs, but holds no data for it; "
                "make it with 'git diff --binary'",
                parser->patch->fault);
}

/* Whether an index line has no content on either side: each hash is null, or the empty file's. */
static bool names_no_content(const char *index)
{
    const char *second = strstr(index, "..");
    const char *const hashes[] = {index, second ? second + 2 : ""};
    for (size_t i = 0; i < COUNT_OF(hashes); i++)
        if (!text_is(text_copy(hashes[i], strnlen(hashes[i], 4)), "0000", "e69d", "473a"))
            return false;
    return true;
}

static bool read_section(struct parser *parser, struct error *err)
{
    struct section section = {.patch_line = parser->at + 1, .starts_commit = parser->new_commit};
    if (parser->at > 0 && line_is_fence(line_at(&parser->lines, parser->at - 1))) {
        parser->fenced = true;
        patch_note(parser->patch, "took the patch out of its Markdown fence");
    }
    if (line_starts(current(parser), "diff --git ")) {
        names_from_git_header(rest_of(current(parser), strlen("diff --git ")), &section);
        do
            parser->at++;
        while (read_git_header(&section, current(parser)));
    }
    section.generated = section.index != NULL;
    bool named = names_at(&parser->lines, parser->at);
    if (named) {
        read_name_line(&section, current(parser), &section.old_name, &section.creates);
        parser->at++;
        read_name_line(&section, current(parser), &section.new_name, &section.deletes);
        parser->at++;
    }
    if (line_starts(current(parser), "Binary files ") && section.new_name)
        return refuse_binary(parser, section.to ? section.to : section.new_name, err);
    if (line_starts(current(parser), "GIT binary patch") && !read_binary(parser, &section, err))
        return false;
    section.expects_content =
        section.index ? !names_no_content(section.index) : named && !section.creates;
    if (!patch_add_section(parser->patch, section, err))
        return false;
    parser->section = &parser->patch->sections.items[parser->patch->sections.count - 1];
    parser->new_commit = false;
    return true;
}

static bool read_hunk(struct parser *parser, struct error *err)
{
    struct section *section = parser->section;
    if (!section || section->binary.count)
        return fail(err,
                    "the hunk at line %zu of the patch names no file; put '--- a/FILE' and "
                    "'+++ b/FILE' above it",
                    parser->at + 1);
    struct hunk hunk = hunk_read(&parser->lines, &parser->at, section->generated);
    if (hunk.count == 0)
        return fail(err, CUT_OFF ": the hunk at line %zu has no lines", hunk.patch_line);
    list_push(section, hunk);
    parser->lists_allowed = hunk_counts_agree(&hunk);
    return true;
}

static bool starts_commit(struct line line)
{
    size_t skip = line_starts(line, "From ") ? 5 : line_starts(line, "commit ") ? 7 : 0;
    return skip && strspn(line_text(line, skip), HEX_DIGITS) >= SHA1_DIGITS;
}

/* What git would take for prose and drop may be the rest of a hunk. */
static bool looks_like_change(const struct parser *parser, struct line line)
{
    bool prose = line_starts(line, "--") || (parser->lists_allowed && line_is_list_item(line));
    return line_starts(line, "+") || (line_starts(line, "-") && !prose);
}

static bool pass_other_line(struct parser *parser, struct error *err)
{
    struct line line = current(parser);
    if (parser->section && !check_one_form(parser->patch, &parser->lines, parser->at, err))
        return false;
    for (size_t i = 0; i < COUNT_OF(foreign_forms); i++)
        if (line_starts(line, foreign_forms[i].start))
            return fail(err, "the patch is %s", foreign_forms[i].what);
    if (line_starts(line, "Binary files ") && line_ends(line_trimmed(line), " differ")) {
        const char *names = line_text(line, 0), *second = strstr(names, " and ");
        if (second && strlen(second) > strlen(" and  differ"))
            return refuse_binary(
                parser, text_copy(second + 5, strlen(second) - strlen(" and  differ")), err);
    }
    if (line_starts(line, "Only in "))
        patch_note(parser->patch, "the patch leaves out a file, as diff does without -N (%s)",
                   text_shorten(line_text(line, 0), 200));
    if (parser->section && looks_like_change(parser, line))
        return fail(err,
                    "line %zu of the patch looks like a change, but is in no hunk; every line "
                    "of a hunk must start with a space, '+' or '-'",
                    parser->at + 1);
    if (parser->section && parser->at + 1 == parser->lines.count &&
        (line_starts(line, "--- ") ||
         (line_starts(line, "d") && text_starts("diff --git", line_text(line, 0)))))
        return fail(err, CUT_OFF ": it ends within the header of a file");
    if (line_is_fence(line)) {
        parser->fenced = false;
        parser->lists_allowed = true;
    }
    if (starts_commit(line) || signature_at(&parser->lines, parser->at)) {
        parser->new_commit = true;

        parser->section = NULL;
    }
    parser->at++;
    return true;
}

static bool diffs_parse(const struct lines *lines, struct patch *patch, struct error *err)
{
    struct parser parser = {.patch = patch, .lines = *lines};
    while (parser.at < parser.lines.count) {
        struct line line = current(&parser);
        bool read = false;
        if (line_starts(line, "diff --git ") || names_at(&parser.lines, parser.at))
            read = read_section(&parser, err);
        else if (line_starts(line, "@@ -") || (parser.section && line_starts(line, "@@")))
            read = read_hunk(&parser, err);
        else
            read = pass_other_line(&parser, err);
        if (!read)
            return false;
    }
    if (patch->sections.count == 0)
        return fail(err, "the patch holds no diff; make one with 'git diff' or 'diff -u'");
    if (parser.fenced)
        return fail(err, CUT_OFF ": its Markdown fence is never closed");
    struct line last = line_at(&parser.lines, parser.lines.count - 1);
    if (!line_ends(last, "\n") && line_starts(last, "+"))
        patch_note(patch, "ended the patch's last line, which had no newline and may be cut short");
    return true;
}

bool patch_parse(const char *bytes, size_t length, struct patch *patch, struct error *err)
{
    *patch = (struct patch){0};
    struct lines lines;
    if (!patch_decode(bytes, length, patch, &lines, err))
        return false;
    /* A commit's message may quote any form, so a mail or a `git show` is always a diff. */
    size_t at = starts_commit(line_at(&lines, 0)) ? lines.count : 0;
    while (at < lines.count && !form_starts_at(&lines, at, &patch->form))
        at++;
    if (patch->form == PATCH_ENVELOPE)
        return envelopes_parse(&lines, patch, err);
    return (patch->form == PATCH_BLOCKS ? blocks_parse : diffs_parse)(&lines, patch, err);
}
