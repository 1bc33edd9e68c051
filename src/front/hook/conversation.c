#include "front/hook/conversation.h"

#include "common/digest.h"
#include "common/files.h"
#include "common/path.h"
#include "front/cache/cache.h"

#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

#define MEMORY_VERSION 1
#define MEMORY_FILE "memory.json"
#define LARGEST_MEMORY (16 * MIB)
#define NAME_DIGITS 24
#define KEPT_SECONDS (30 * 24 * 3600)

bool conversation_open(const char *agent, const char *id, struct conversation *conversation,
                       struct error *err)
{
    const char *all =
        path_join(user_directory("XDG_STATE_HOME", ".local/state"), "testcell/conversations");
    const char *directory =
        text_format("%s/%s-%.*s", all, agent, NAME_DIGITS, digest_of(id, strlen(id)));
    const char *path = path_join(directory, MEMORY_FILE);
    if (!make_private_directory(all, "XDG_STATE_HOME", err) ||
        !make_directories(directory, 0700, err))
        return false;
    /* Stays open, and so locked: Cursor does not wait for the start's hook. */
    int held = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (held < 0 || flock(held, LOCK_EX) < 0)
        return fail_errno(err, "cannot lock %s", directory);
    *conversation =
        (struct conversation){directory, {.version = MEMORY_VERSION}, !file_exists(path)};
    struct buffer text;
    if (conversation->is_new)
        /* cppcheck-suppress resourceLeak ; SCOPED_FD closes it */
        return true;
    if (!file_read(path, LARGEST_MEMORY, &text, err) ||
        !memory_read(text.data, text.length, &conversation->memory, err))
        /* cppcheck-suppress resourceLeak ; SCOPED_FD closes it */
        return fail_context(err, "%s is damaged; remove it, or begin a new conversation", path);
    /* cppcheck-suppress resourceLeak ; SCOPED_FD closes it */
    return conversation->memory.version == MEMORY_VERSION ||
           fail(err, "another release of testcell recorded the start; begin a new conversation");
}

bool conversation_save(const struct conversation *conversation, struct error *err)
{
    const char *text = json_print_exact(memory_write(&conversation->memory));
    return file_replace(path_join(conversation->directory, MEMORY_FILE), text, strlen(text), 0600,
                        err);
}

void conversations_expire(const struct conversation *current)
{
    struct strings all = {0};
    struct error only_space;
    const char *parent = path_parent(current->directory);
    directory_names(AT_FDCWD, parent, &all, &only_space);
    strings_each(name, &all) {
        struct stat status;
        const char *path = path_join(parent, name);
        if (lstat(path, &status) == 0 && status.st_mtime + KEPT_SECONDS < time(NULL))
            remove_tree(AT_FDCWD, path, &only_space);
    }
}
