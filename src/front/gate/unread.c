#include "front/gate/unread.h"

#include "common/path.h"

#include <fnmatch.h>
#include <string.h>

/* `users` are frameworks and programs. A package's own build may start CMake or Meson. */
static const struct build_system {
    const char *name, *files, *users;
} systems[] = {
    {"Autotools", "configure.ac|configure.in|Makefile.am|Makefile.in|*.m4", "make|gmake|cargo"},
    {"make", "GNUmakefile|[Mm]akefile|*.mk", "make|gmake|cargo"},
    {"CMake", "CMakeLists.txt|*.cmake|*.cmake.in", "ctest|cmake|cargo|pytest|unittest"},
    {"Meson", "meson.build|meson.options|meson_options.txt", "meson|pytest|unittest"},
    {"Maven", "pom.xml", "maven|mvn|mvnw"},
    {"Gradle", "*.gradle|*.gradle.kts", "gradle|gradlew"},
    {"Bazel", "BUILD|WORKSPACE|*.bazel|*.bzl", "bazel|bazelisk"},
    {"SCons", "SConstruct|SConscript", "scons"},
    {"MSBuild", "*.vcxproj|*.csproj|*.sln", "dotnet|msbuild"},
};

static bool is_named(const char *path, const char *patterns)
{
    return fnmatch(text_format("@(%s)", patterns), path_base(path), FNM_EXTMATCH) == 0;
}

/* A step that we know nothing of may start anything. */
static bool may_use(const struct suite_description *suite, const struct build_system *system)
{
    list_each(step, &suite->steps) {
        strings_each(program, &step->programs)
            if (is_named(program, system->users))
                return true;
        if (!step->skipped && step->kind == STEP_OTHER)
            return true;
    }
    return text_equal(suite->framework, "command") || is_named(suite->framework, system->users);
}

void note_unread_build_files(struct gate *gate)
{
    list_each(change, &gate->subject.changes) {
        /* Among the tests, such a file may be their data. */
        const char *directory = path_parent(change->path);
        for (size_t i = 0; i < COUNT_OF(systems); i++) {
            bool unread = is_named(change->path, systems[i].files) && !strstr(directory, "test") &&
                          !strstr(directory, "fixture");
            list_each(suite, &gate->project.suites)
                unread = unread && !may_use(suite, &systems[i]);
            if (unread)
                gate_report(gate,
                            (struct finding){
                                .code = "uncovered",
                                .path = change->path,
                                .message = text_format(
                                    "no suite builds with %s, so nothing read the change to %s",
                                    systems[i].name, change->path)});
        }
    }
}
