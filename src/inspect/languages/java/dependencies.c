/* Maven and Gradle. Each runs the project's build, without its sources, to learn what it needs. */
#include "common/files.h"
#include "common/languages.h"
#include "common/path.h"
#include "common/words.h"
#include "inspect/dependencies/install.h"
#include "inspect/project/index.h"

#include <expat.h>
#include <string.h>

/* Surefire fetches the part that runs a framework's tests only once it has found a test. */
#define STUB_PATH "TestcellStubTest.java"
#define STUB "public class TestcellStubTest {}\n"
#define DEEPEST_ELEMENT 64

struct pom {
    const char *names[DEEPEST_ELEMENT];
    size_t depth;
    struct buffer text, meaning;
    struct strings modules, values, packages;
    const char *tests, *group, *artifact, *version;
};

static void start_element(void *data, const char *name, const char **attributes)
{
    struct pom *pom = data;
    (void)attributes;
    if (pom->depth < DEEPEST_ELEMENT)
        pom->names[pom->depth] = text_format("%s", name);
    pom->depth++;
    pom->text = (struct buffer){0};
    if (text_equal(name, "dependency"))
        pom->group = pom->artifact = pom->version = "";
}

static void add_text(void *data, const char *text, int length)
{
    buffer_add(&((struct pom *)data)->text, text, (size_t)length);
}

static void end_element(void *data, const char *name)
{
    struct pom *pom = data;
    const char *value = text_trim(buffer_text(&pom->text));
    pom->text = (struct buffer){0};
    if (--pom->depth == 0 || pom->depth >= DEEPEST_ELEMENT)
        return;
    if (word_in(pom->names[1], "parent modules properties dependencies dependencyManagement build "
                               "profiles repositories pluginRepositories packaging"))
        buffer_format(&pom->meaning, "%s=%s\n", name, value);
    strings_add(text_is(name, "module", "subproject", "relativePath") ? &pom->modules
                                                                      : &pom->values,
                value);
    if (text_equal(name, "testSourceDirectory"))
        pom->tests = value;
    if (text_equal(name, "dependency"))
        strings_add(&pom->packages, text_format("%s:%s@%s", pom->group, pom->artifact,
                                                *pom->version ? pom->version : "*"));
    if (!text_equal(pom->names[pom->depth - 1], "dependency"))
        return;
    pom->group = text_equal(name, "groupId") ? value : pom->group;
    pom->artifact = text_equal(name, "artifactId") ? value : pom->artifact;
    pom->version = text_equal(name, "version") ? value : pom->version;
}

static bool parse_pom(const char *text, struct pom *pom)
{
    XML_Parser parser = XML_ParserCreate(NULL);
    if (!parser)
        return false;
    XML_SetUserData(parser, pom);
    XML_SetElementHandler(parser, start_element, end_element);
    XML_SetCharacterDataHandler(parser, add_text);
    bool parsed = XML_Parse(parser, text, (int)strlen(text), XML_TRUE) == XML_STATUS_OK;
    XML_ParserFree(parser);
    return parsed;
}

/* As in ${project.basedir}/checkstyle.xml. */
static const char *named_path(const char *directory, const char *value)
{
    const char *variable_end = text_starts(value, "${") ? strstr(value, "}/") : NULL;
    return tree_path(directory, variable_end ? variable_end + 2 : value);
}

/* `path` is a POM or its directory. Its parent and its modules come with it. */
static void add_pom(struct install *install, const char *path)
{
    path = path && is_directory(path) ? path_join(path, "pom.xml") : path;
    const char *text = path && !map_get(&install->input_paths, path) ? project_read(path) : NULL;
    if (!text)
        return;
    const char *directory = path_parent(path);
    struct pom pom = {.tests = "src/test/java"};
    install_means(install, path, parse_pom(text, &pom) ? buffer_text(&pom.meaning) : NULL);
    strings_extend(&install->packages, &pom.packages);
    const char *tests = named_path(directory, pom.tests);
    install_add(install, tests ? path_join(tests, STUB_PATH) : NULL, STUB, INPUT_PLACEHOLDER);
    strings_add(&pom.modules, "..");
    strings_each(module, &pom.modules)
        add_pom(install, tree_path(directory, module));
    strings_each(value, &pom.values) {
        const char *named = named_path(directory, value);
        if (named && project_has(named) && !text_ends(named, ".java") &&
            !text_equal(path_base(named), "pom.xml"))
            install_add(install, named, NULL, INPUT_INCIDENTAL);
    }
}

static void plan_maven(struct install *install, const char *directory)
{
    add_pom(install, directory);
    install_reads_in(install, directory, ".mvn");
    strings_add_all(&install->tools, "java", "mvn");
    strings_add(&install->keep, DEPENDENCY_STORE "/maven");
    install_step(install, directory, strings_of("install_maven"), false);
}

/* The scripts are programs, so all of them count, and only plain GROUP:NAME:VERSION is listed. */
static void list_coordinates(struct install *install, const char *path)
{
    struct strings words = text_words(project_read(path) ?: "", " \t\r\n'\"(),=");
    strings_each(word, &words) {
        struct strings parts = text_split(word, ':');
        if (parts.count == 3 && *parts.items[0] && *parts.items[1] && !strchr(word, '/'))
            install_package(install, text_format("%s:%s", parts.items[0], parts.items[1]),
                            parts.items[2]);
    }
}

static void plan_gradle(struct install *install, const char *directory)
{
    struct strings files = project_files_below(directory);
    strings_each(path, &files) {
        const char *sources = strstr(path, "/src/");
        if (fact_matches("*.gradle?(.kts)|*.lockfile|*.versions.toml|gradle.properties", path)) {
            install_reads(install, path);
            list_coordinates(install, path);
        } else if (sources) {
            /* A subproject needs its directory, even if it has no script of its own. */
            install_add(install, text_format("%.*s/src/.keep", (int)(sources - path), path), "",
                        INPUT_PLACEHOLDER);
        }
    }
    install_reads_in(install, directory, "gradle buildSrc build-logic");
    struct strings versions = tree_glob(path_join(directory, "{VERSION,version.{txt,properties}}"));
    strings_each(path, &versions)
        install_add(install, path, NULL, INPUT_INCIDENTAL);
    strings_add_all(&install->tools, "java", "gradle");
    strings_add(&install->keep, DEPENDENCY_STORE "/gradle");
    install_step(install, directory, strings_of("install_gradle"), false);
}

const struct ecosystem java_ecosystem = {
    "java",
    DEPENDENCY_STORE "/maven",
    {{"pom.xml", false, plan_maven}, {"{settings,build}.gradle{,.kts}", false, plan_gradle}},
    ".java .kt .groovy .scala"};
