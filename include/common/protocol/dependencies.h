/* The verb `dependencies`: what must be installed for the suites to run, and how. */
#pragma once

#include "common/protocol/message.h"

MESSAGE(dependencies_request,
    (REQUIRED, texts, directories) /* where the suites run */
    (OPTIONAL, text, command)      /* the repository's own install command */
    (OPTIONAL, text, ecosystem) (OPTIONAL, text, out)) /* to have that install's tree written out */

MESSAGE(install_plan,
    (REQUIRED, text, ecosystem) /* or "command" */
    (REQUIRED, text, needs)     /* a digest of what the tests need */
    (REQUIRED, text, digest)    /* of all that shapes the layer */
    (REQUIRED, flag, present)   /* the tree has it already */
    (REQUIRED, flag, vendored)  /* and it is committed there, so it changes with a patch */
    (REQUIRED, texts, tools)
    (REQUIRED, texts, watched) /* files and directories whose change would change the plan */
    (REQUIRED, texts, keep)    /* the directories that make up the layer */
    (REQUIRED, texts, packages))

MESSAGE(dependencies_reply,
    (REQUIRED, texts, top) /* the names at the top of the tree */
    (REQUIRED, list(install_plan), installs))
