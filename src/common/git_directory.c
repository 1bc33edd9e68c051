#include "common/git_directory.h"

#include "common/files.h"
#include "common/path.h"
#include "common/values.h"

const char *git_path_in(const char *directory, const char *name, const char *key)
{
    struct buffer text;
    struct error absent;
    if (!file_read_beneath(directory, name, MIB, &text, &absent))
        return NULL;
    struct strings values = text_values(buffer_text(&text), key);
    if (!values.count)
        return NULL;
    return resolved_path(values.items[0][0] == '/' ? values.items[0]
                                                   : path_join(directory, values.items[0]));
}

struct git_directory git_directory_at(const char *own)
{
    bool linked = text_equal(path_base(path_parent(own)), "worktrees") &&
                  file_exists(path_join(own, "commondir"));
    return (struct git_directory){own, linked ? path_parent(path_parent(own)) : own};
}

bool git_directory_find(const char *top, struct git_directory *found)
{
    const char *dot_git = path_join(top, ".git");
    const char *own =
        is_directory(dot_git) ? resolved_path(dot_git) : git_path_in(top, ".git", "gitdir");
    if (!own || !file_exists(path_join(own, "HEAD")))
        return false;
    *found = git_directory_at(own);
    return true;
}
