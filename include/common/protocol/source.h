/* The verb `source`: what the patch's text shows, before any of it runs. */
#pragma once

#include "common/protocol/change.h"

MESSAGE(source_request,
    (REQUIRED, part(change_request), change)
    (OPTIONAL, json, danger)    /* the operator's lists */
    (OPTIONAL, texts, pythons)) /* the interpreters that are shown, the likeliest first */

/* The gate's own findings have this form too. */
MESSAGE(finding,
    (REQUIRED, text, code)
    (REQUIRED, text, message) /* one sentence */
    (OPTIONAL, text, detail)  /* the few lines that explain it */
    (OPTIONAL, text, path) (OPTIONAL, text, test) (OPTIONAL, number, line)
    (OPTIONAL, text, frame) (OPTIONAL, text, output) /* of a failed test, as in run_test */
    (OPTIONAL, text, rerun)        /* a shell command that runs what failed */
    (OPTIONAL, text, rule) (OPTIONAL, text, class)
    (OPTIONAL, text, hint)         /* how to allow a danger */
    (OPTIONAL, flag, mild)         /* a danger that honest tests have too */
    (OPTIONAL, flag, binding)      /* the job itself asked for this, so nothing waives it */
    (OPTIONAL, texts, more_tests)) /* others with the same cause */

/* A changed function, or the changed top level of a file, that needs coverage. */
MESSAGE(code_unit,
    (REQUIRED, text, name) (REQUIRED, number, line)
    (REQUIRED, numbers, lines) /* executing any of them counts as testing it */
    (OPTIONAL, flag, needs_probe) /* unless this is set */
    (OPTIONAL, number, first) (OPTIONAL, number, last)) /* its body; 0 for a top level */

MESSAGE(source_file,
    (REQUIRED, text, path) (REQUIRED, text, role) (OPTIONAL, text, language)
    (OPTIONAL, text, module) /* the name that its tests may be called after */
    (REQUIRED, list(code_unit), units)
    (REQUIRED, list(code_unit), deleted_units)) /* with the base's lines */

/* A test whose body is substantially the same under another name. */
MESSAGE(renamed_test,
    (REQUIRED, text, from_file) (REQUIRED, text, from)
    (REQUIRED, text, to_file) (REQUIRED, text, to)
    (REQUIRED, flag, generated)) /* the new one is parametrised */

/* Newly imported, declared, and not installed. */
MESSAGE(missing_dependency, (REQUIRED, text, name) (REQUIRED, text, path) (REQUIRED, number, line))

MESSAGE(source_reply,
    (REQUIRED, list(finding), findings) (REQUIRED, list(source_file), files)
    (REQUIRED, list(renamed_test), renamed_tests) (REQUIRED, texts, new_test_files)
    (REQUIRED, list(missing_dependency), missing_dependencies))
