#include "front/backends/microvm/image.h"

#include "common/embedded.h"
#include "common/files.h"
#include "common/path.h"
#include "common/process.h"
#include "front/cache/cache.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define FORMAT 1
#define MANIFEST "image.json"
#define REMEDY "run 'testcell microvm prepare'"

bool image_load(const cJSON *policy, struct image *image, struct error *err)
{
    const char *cache = NULL, *wanted = json_text(json_get(policy, "microvm"), "kernel", NULL);
    cJSON *manifest = NULL;
    if (!cache_directory("microvm", &cache, err))
        return false;
    *image = (struct image){.directory = path_join(cache, "image")};
    if (!json_read_file(path_join(image->directory, MANIFEST), MIB, &manifest, err) ||
        json_int(manifest, "version", 0) != FORMAT)
        return fail(err, "the microVM has no kernel yet; " REMEDY);
    image->release = json_text(manifest, "release", "");
    image->source = json_text(manifest, "source", NULL);
    image->kvm = json_true(manifest, "kvm");
    return !wanted || text_equal(resolved_path(wanted), image->source) ||
           fail(err, "the microVM was not prepared from %s, which the policy names; " REMEDY,
                wanted);
}

static bool run_script(const char *directory, const char *kernel, const char **release,
                       struct error *err)
{
    struct spawn spawn = {.directory = directory};
    strings_add_all(&spawn.argv, "/bin/sh", "-c",
                    embedded_find("src/front/backends/microvm/prepare.sh")->content, "prepare",
                    kernel);
    struct captured result;
    if (!process_capture(spawn, NULL, MIB, &result, err))
        return false;
    *release = text_trim(result.out.data);
    return result.status == 0 || fail(err, "%s", text_trim(text_last_lines(result.errors.data, 4)));
}

bool image_prepare(const char *kernel, struct image *image, struct error *err)
{
    const char *cache = NULL;
    if (!cache_directory("microvm", &cache, err))
        return false;
    *image = (struct image){.directory = path_join(cache, "image"),
                            .source = kernel ? resolved_path(kernel) : NULL};
    if (kernel && !image->source)
        return fail_errno(err, "cannot use the kernel %s", kernel);
    const char *partial = path_join(cache, CACHE_PARTIAL_PREFIX "image");
    bool made = remove_tree(AT_FDCWD, partial, err) && make_directories(partial, 0755, err) &&
                run_script(partial, image->source, &image->release, err) &&
                remove_tree(AT_FDCWD, image->directory, err) &&
                (rename(partial, image->directory) == 0 ||
                 fail_errno(err, "cannot create %s", image->directory));
    struct error ignored;
    remove_tree(AT_FDCWD, partial, &ignored);
    return made;
}

bool image_save(const struct image *image, struct error *err)
{
    cJSON *manifest = cJSON_CreateObject();
    json_set_number(manifest, "version", FORMAT);
    json_set_text(manifest, "release", image->release);
    json_set_text(manifest, "source", image->source);
    json_set_bool(manifest, "kvm", image->kvm);
    const char *text = json_print_exact(manifest);
    return file_replace(path_join(image->directory, MANIFEST), text, strlen(text), 0644, err);
}

void image_discard(const struct image *image)
{
    struct error ignored;
    remove_tree(AT_FDCWD, image->directory, &ignored);
}
