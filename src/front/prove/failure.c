/* Reads a failure's message: the cause comes first, then the frames, innermost first. */
#include "common/listing.h"
#include "common/path.h"
#include "front/prove/proof.h"

#include <ctype.h>
#include <string.h>

#define RUN_ENDED "The run ended in this test"

/* The path of `PATH:LINE`, `at PATH:LINE` or `at NAME (PATH:LINE`, or NULL. */
static const char *path_of_frame(const char *line)
{
    line = text_trim(line);
    if (text_starts(line, "at "))
        line = strstr(line, " (") ? strstr(line, " (") + 2 : line + strlen("at ");
    for (const char *colon = line; (colon = strchr(colon, ':')); colon++)
        if (isdigit((unsigned char)colon[1]))
            return text_copy(line, (size_t)(colon - line));
    return NULL;
}

/* The innermost frame in a file of the project, or NULL. */
static const char *origin_of(const struct proof *proof, const struct proposal *proposal,
                             const char *message)
{
    struct strings lines = text_split(message, '\n'), paths = {0};
    const char *top = proof->gate.sandbox.workspace, *own = text_format("/%s", proposal->path);
    strings_each(line, &lines) {
        const char *path = path_of_frame(line);
        /* Some backends run a copy of the workspace. */
        if (path && path[0] == '/' && text_ends(path, own))
            top = text_copy(path, strlen(path) - strlen(own));
        if (path)
            strings_add(&paths, path);
    }
    strings_each(found, &paths) {
        const char *path = found[0] == '/' ? path_below(found, top) : found;
        if (path && (json_get(proposal->files, path) ||
                     entry_is_leaf(listing_find(proof->gate.subject.patched, path)) ||
                     entry_is_leaf(listing_find(proof->gate.subject.base, path))))
            return path;
    }
    return NULL;
}

static bool starts_with_any(const char *text, const char *const *prefixes)
{
    while (*prefixes && !text_starts(text, *prefixes))
        prefixes++;
    return *prefixes;
}

static const char *go_panic(const char *message)
{
    return strstr(text_format("\n%s", message), "\npanic: ");
}

static bool is_assertion(const struct proposal *proposal, const char *message)
{
    static const char *const python[] = {"AssertionError", "assert ", "Failed", NULL};
    static const char *const script_errors[] = {
        "TypeError",          "ReferenceError", "SyntaxError",   "RangeError", "Error [ERR_",
        "Error: Cannot find", "Cannot find m",  "Error: ENOENT", NULL};
    if (text_ends(proposal->path, ".py"))
        return starts_with_any(message, python);
    return text_ends(proposal->path, ".go") ? !go_panic(message)
                                            : !starts_with_any(message, script_errors);
}

enum fault fault_of(const struct proof *proof, const struct proposal *proposal,
                    const struct failure *failure)
{
    const char *message = failure->test.message;
    const char *origin = origin_of(proof, proposal, go_panic(message) ?: message);
    if (strings_contain(&proof->targets, origin ?: "") || text_starts(message, RUN_ENDED))
        return FAULT_CRASH;
    if (failure->whole_file)
        return strings_contain(&proof->targets, failure->test.file) ? FAULT_CRASH : FAULT_IN_TEST;
    if (origin && !json_get(proposal->files, origin) && !text_starts(message, "Assert") &&
        (!is_assertion(proposal, message) || text_starts(message, "Error: ")))
        return FAULT_CRASH;
    return is_assertion(proposal, message) ? FAULT_ASSERTION : FAULT_IN_TEST;
}

/* Without its numbers, which may be lines or addresses. */
static const char *cause_of(const char *message)
{
    struct buffer cause = {0};
    for (const char *at = text_trim(go_panic(message) ?: message); *at && *at != '\n'; at++)
        if (!isdigit((unsigned char)*at))
            buffer_add(&cause, at, 1);
    return buffer_text(&cause);
}

bool fails_alike(const struct proof *proof, const struct proposal *proposal,
                 const struct failure *patched, const struct failure *base)
{
    /* An assertion about an error may swallow the sign that the base lacks the code. */
    static const char *const absences[] = {"is not a function", "is not a constructor", "undefined",
                                           "has no attribute"};
    for (size_t i = 0; i < COUNT_OF(absences); i++)
        if (strstr(base->test.message, absences[i]) && !strstr(patched->test.message, absences[i]))
            return false;
    enum fault fault = fault_of(proof, proposal, patched);
    return fault == fault_of(proof, proposal, base) &&
           (fault == FAULT_ASSERTION ||
            text_equal(cause_of(patched->test.message), cause_of(base->test.message)));
}

bool failure_counts(const struct failure *failure)
{
    return failure->sorting == SORTED_REGRESSION || failure->sorting == SORTED_GAP;
}

size_t proof_count(const struct proof *proof, enum sorting sorting)
{
    size_t count = 0;
    for (size_t i = 0; i < proof->proposals.count; i++) {
        const struct proposal *proposal = proof->proposals.items[i];
        for (size_t j = 0; !proposal->superseded && j < proposal->failures.count; j++)
            count += proposal->failures.items[j].sorting == sorting;
    }
    return count;
}
