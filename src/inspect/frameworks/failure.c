#include "inspect/frameworks/failure.h"

#include "common/files.h"
#include "common/path.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

#define MOST_FRAMES 3
#define LONGEST_FRAME 500
#define MOST_DUMP_LINES 400
#define ENDING_LINES 12
#define LONGEST_ENDING 1000

#define FRAME "^[ \t]*(at .*|File \".*|.*:[0-9]+: in .*|.*:[0-9]+(:[0-9]+)?\\)|goroutine .*)$"
#define VARYING                                                                                    \
    "0x[0-9a-fA-F]{5,}"                                    /* an address */                        \
    "|/tmp/[^] '\"):,]*|\\btmp[a-z0-9_]{6,}"               /* a temporary name */                  \
    "|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"           /* a UUID */                            \
    "|\\b[0-9a-f]{16,}\\b"                                 /* a hash */                            \
    "|[0-9]{4}[-/][0-9]{2}[-/][0-9]{2}"                    /* a date */                            \
    "|[0-9]+:[0-9]{2}:[0-9.]+|\\b1[0-9]{9}[0-9.]*"         /* a time */                            \
    "|[0-9.]+ ?(ns|us|ms|s|secs?|seconds)\\b|_ms: [0-9.]+" /* a duration */                        \
    "|\\.[a-z]+(:[0-9]+)+|\\bline [0-9]+"                  /* a place in a file */                 \
    "|\\b(id|pid|port)[=: ']+[0-9]+|(localhost|127\\.0\\.0\\.1):[0-9]+"

const char *failure_signature(const char *message)
{
    static regex_t frame, varying;
    static bool compiled;
    if (!compiled && (regcomp(&frame, FRAME, REG_EXTENDED | REG_NOSUB) ||
                      regcomp(&varying, VARYING, REG_EXTENDED)))
        return message;
    compiled = true;
    struct buffer signature = {0};
    struct strings lines = text_split(message, '\n');
    strings_each(line, &lines) {
        if (!regexec(&frame, line, 0, NULL, 0))
            continue;
        for (regmatch_t match; !regexec(&varying, line, 1, &match, 0); line += match.rm_eo)
            buffer_format(&signature, "%.*s_", (int)match.rm_so, line);
        buffer_format(&signature, "%s\n", line);
    }
    return text_trim(buffer_text(&signature));
}

unsigned failure_line(const char *message, const char *file)
{
    const char *name = text_format("%s:", path_base(file));
    for (const char *at = message; (at = strstr(at, name)); at++) {
        unsigned line = (unsigned)strtoul(at + strlen(name), NULL, 10);
        if (line && (at == message || strchr("/( \t\n", at[-1])))
            return line;
    }
    return 0;
}

/* The run may have seen the workspace at any path, so the longest end that exists here is taken. */
static const char *project_file(const char *path)
{
    if (text_starts(path, "/usr/") || path_has_component(path, "site-packages") ||
        path_has_component(path, "node_modules"))
        return NULL;
    for (const char *end = path; end; end = strchr(end, '/')) {
        end += strspn(end, "/");
        if (path_is_plain(end) && *path_extension(end) && file_exists(end))
            return end;
    }
    return NULL;
}

/* Reads `PATH:LINE`, or Python's `"PATH", line LINE in FUNCTION`. */
static const char *frame_in(const char *line)
{
    static const char python[] = "\", line ";
    for (const char *word = line; *word; word += strspn(word, " \t\"(:")) {
        const char *after = word + strcspn(word, " \t\"(:");
        const char *number = text_starts(after, python) ? after + strlen(python)
                             : *after == ':'            ? after + 1
                                                        : "";
        char *rest = NULL;
        unsigned long at = strtoul(number, &rest, 10);
        const char *file = at ? project_file(text_copy(word, (size_t)(after - word))) : NULL;
        if (file)
            return text_format("%s:%lu%s%s", file, at, text_starts(rest, " in ") ? ":" : "",
                               text_starts(rest, " in ") ? rest : "");
        word = after;
    }
    return NULL;
}

const char *failure_frames(const char *dump)
{
    struct strings frames = {0}, lines = text_split(text_last_lines(dump, MOST_DUMP_LINES), '\n');
    strings_each(line, &lines) {
        const char *frame = frame_in(text_shorten(line, LONGEST_FRAME));
        if (frame && frames.count < MOST_FRAMES)
            strings_add_unique(&frames, frame);
    }
    return strings_join(&frames, "\n");
}

const char *failure_frame(const char *message, const char *file)
{
    const char *frames = failure_frames(message), *colon = strchr(frames, ':');
    if (colon)
        return text_copy(frames, (size_t)(colon + 1 - frames) + strspn(colon + 1, "0123456789"));
    unsigned line = file ? failure_line(message, file) : 0;
    return line ? text_format("%s:%u", file, line) : NULL;
}

/* From the start of a line if one is near, and never from within a character. */
static const char *last_bytes(const char *text, size_t limit)
{
    size_t length = strlen(text);
    if (length <= limit)
        return text;
    const char *start = text + length - limit, *line = memchr(start, '\n', limit / 2);
    while (((unsigned char)*start & 0xC0) == 0x80)
        start++;
    return line ? line + 1 : text_format("...%s", start);
}

const char *failure_excerpt(const char *message, size_t limit)
{
    return strlen(message) <= limit ? message
                                    : text_format("%s\n%s", text_shorten(message, limit / 2),
                                                  last_bytes(message, limit / 2));
}

const char *failure_ending(const char *output)
{
    const char *ending = last_bytes(text_last_lines(output, ENDING_LINES), LONGEST_ENDING);
    return *ending ? ending : NULL;
}

bool failure_is_cross_device(const char *text)
{
    return strstr(text, "EXDEV") || strcasestr(text, "cross-device link");
}
