/* A mark: where a working tree stood at one moment, as a commit and the files that differed from
 * it. It is a directory of plain files, so that it can be sent to the service. */
#pragma once

#include "common/listing.h"
#include "common/protocol/message.h"

enum marked_kind { MARKED_DELETED, MARKED_FILE, MARKED_PROGRAM, MARKED_LINK };
CHOICE(marked_kind, "deleted", "file", "program", "link")

/* clang-format off */
/* Its content, or a link's target, is in the file that is named by its place in the list. */
MESSAGE(marked_file, (REQUIRED, text, path) (REQUIRED, choice(marked_kind), kind))
MESSAGE(mark,
    (REQUIRED, number, version) (REQUIRED, text, commit) (REQUIRED, list(marked_file), files))
/* clang-format on */

/* Fills an empty directory. `changed` are the paths of the workspace that differ from `commit`. */
bool mark_save(const char *directory, const char *commit, const struct tree_listing *workspace,
               const struct strings *changed, struct error *err);
bool mark_load(const char *directory, struct mark *mark, struct error *err);
/* Fills an empty directory with the layer that leads from the commit to the marked tree. */
bool mark_unpack(const char *directory, const struct mark *mark, const char *layer,
                 struct error *err);
