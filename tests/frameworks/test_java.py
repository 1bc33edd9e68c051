"""Maven and Gradle. Each run takes seconds, so one run shows as much as it can."""

import os
import time

import pytest
from support import run, shops, write_files
from support.adapter import PLANTED, Project
from support.runners import case, files_of

each_tool = pytest.mark.parametrize("name", [case("maven"), case("gradle")])
SOURCE = "src/main/java/shop/Shop.java"
JUPITER = """
    package shop;

    import static org.junit.jupiter.api.Assertions.assertTrue;

    import org.junit.jupiter.api.*;
    import org.junit.jupiter.params.ParameterizedTest;
    import org.junit.jupiter.params.provider.ValueSource;

    class BTest {
        @Test @Disabled void waits() {}

        @ParameterizedTest @ValueSource(ints = {1, 2})
        void isOdd(int number) { assertTrue(number % 2 == 1); }
    }
"""


def run_in(project, **choices):
    env = {"TESTCELL_MAVEN_REPOSITORY": shops.MAVEN_REPOSITORY}
    return project.run(env={**env, "GRADLE_USER_HOME": project.scratch / "gradle"}, **choices)


def below(directory, files):
    return {f"{directory}/{path}": text for path, text in files.items()}


def test_the_command_follows_the_projects_files(tmp_path):
    def found(files, command=None):
        return Project(tmp_path, files).commands(command)

    maven, gradle = files_of("maven"), files_of("gradle")
    assert found({**gradle, **maven, **below("module", maven)}) == [("maven", ".", "mvn test")]
    assert found({**below("a", gradle), **below("examples", maven)}) == [
        ("gradle", "a", "gradle test")
    ]
    assert found({"pom.xml": "", SOURCE: ""}) == []
    assert found(maven, "./mvnw -Pci verify") == [("maven", ".", "mvn -Pci verify")]
    assert found(maven, "mvn install -DskipTests && mvn test")[0][0] == "maven"
    assert found(gradle, "./gradlew :a:check") == [("gradle", ".", "gradle :a:check")]
    assert found(gradle, "gradle build -x test")[0][0] == "command"
    assert Project(tmp_path, maven).pin({"pom.xml": ""})["pom.xml"][0] == "runner"
    build = dict.fromkeys(
        ["build.gradle", "gradle.properties", "buildSrc/src/main/java/A.java"], "a"
    )
    assert [kind for kind, _ in Project(tmp_path, gradle).pin(build).values()] == ["runner"] * 3


@pytest.mark.parametrize("name", [case("maven")])
def test_every_module_runs_and_old_classes_do_not(tmp_path, name):
    jupiter = [
        ("org.junit.jupiter", f"junit-jupiter-{part}", "debian") for part in ("engine", "params")
    ]
    modules = "<packaging>pom</packaging><modules><module>a</module><module>b</module></modules>"
    files = {
        "pom.xml": shops.pom(more=modules, libraries=()),
        **below("a", {**files_of(name), "pom.xml": shops.pom("a")}),
        **below(
            "b",
            {
                "pom.xml": shops.pom("b", libraries=jupiter),
                "src/test/java/shop/BTest.java": JUPITER,
            },
        ),
    }
    project = Project(tmp_path, files)
    source = project.path / "a" / SOURCE
    assert (
        run(
            ["javac", "--release", "17", "-d", project.path / "a/target/classes", source]
        ).returncode
        == 0
    )
    source.write_text(source.read_text().replace("return 1;", "return 2;"))
    os.utime(source, (time.time() - 9999,) * 2)
    results = run_in(project, planted_test=PLANTED)
    assert results.statuses["a::shop.ATest#works"] == "failed", results
    in_b = [test for test in results["tests"] if test["file"] == "b/src/test/java/shop/BTest.java"]
    assert sorted((test["name"], test["status"]) for test in in_b) == [
        ("isOdd", "failed"),
        ("isOdd", "passed"),
        ("waits", "skipped"),
    ], results
    assert results["planted_test"] == "failed" and results["finished"] and not results.breaks


@pytest.mark.parametrize("name", [case("gradle")])
def test_every_project_runs(tmp_path, name):
    part = {path: text for path, text in files_of(name).items() if path != "settings.gradle"}
    files = {"settings.gradle": "include 'a', 'b'", **below("a", part), **below("b", part)}
    files[f"a/{SOURCE}"] = files[f"a/{SOURCE}"].replace("return 1;", "return 2;")
    results = run_in(Project(tmp_path, files), planted_test=PLANTED)
    works = {
        test["id"]: (test["file"][0], test["status"])
        for test in results["tests"]
        if test["name"] == "works"
    }
    assert works == {
        "a:test::shop.ATest#works": ("a", "failed"),
        "b:test::shop.ATest#works": ("b", "passed"),
    }, results
    assert results["planted_test"] == "failed" and results["finished"] and not results.breaks


@each_tool
def test_a_crash_names_its_class(tmp_path, name):
    results = run_in(Project(tmp_path, files_of(name, "System.exit(3)")), planted_test=PLANTED)
    assert results.broken[None]["test"].startswith("shop.ATest") and results["exit_code"], results
    assert not results["finished"] and "forgeries" not in results


@each_tool
def test_an_error_of_the_compiler_is_shown(tmp_path, name):
    broken = run_in(Project(tmp_path, files_of(name, "absent()"))).broken[None]
    assert SOURCE in broken["message"] and "cannot find symbol" in broken["message"], broken
    assert "missing" not in broken and str(tmp_path) not in broken["message"]


@each_tool
def test_a_missing_library_stops_the_gate_and_names_the_flag(make_repo, tmp_path, name):
    files = files_of(name)
    if name == "gradle":
        files["build.gradle"] = shops.GRADLE.replace(
            str(shops.MAVEN_REPOSITORY), "https://a.invalid"
        )
    write_files(tmp_path / "home", {".m2/repository/a/b": "", ".gradle/caches/modules-2/a/b": ""})
    record = make_repo(files).gate({"README.md": "A\n"}, env={"HOME": tmp_path / "home"})
    library = "junit:junit" if name == "gradle" else "org.apache.maven.plugins:maven-resources"
    assert record.verdict == "STOPPED" and f": {library}" in record["cause"], record
    assert "\x1b" not in record["cause"] and "x1b" not in record["cause"]
    assert f"--host-packages {name}" in record["cause"], record["cause"]


@pytest.mark.parametrize("name", [case("gradle")])
def test_gradle_runs_junit_5(tmp_path, name):
    if "\nGradle 4." in run(["gradle", "--version"], env={"GRADLE_USER_HOME": tmp_path}).stdout:
        pytest.skip("needs a newer Gradle than Debian's")
    build = """
        test { useJUnitPlatform() }
        dependencies {
            testImplementation 'org.junit.jupiter:junit-jupiter-engine:debian'
            testImplementation 'org.junit.jupiter:junit-jupiter-params:debian'
            testRuntimeOnly 'org.junit.platform:junit-platform-launcher:debian'
        }
    """
    files = {"build.gradle": shops.GRADLE + build, "src/test/java/shop/BTest.java": JUPITER}
    results = run_in(Project(tmp_path, files), planted_test=PLANTED)
    assert sorted((test["name"], test["status"]) for test in results["tests"]) == [
        ("isOdd", "failed"),
        ("isOdd", "passed"),
        ("waits", "skipped"),
    ], results
    assert results["planted_test"] == "failed" and results["finished"] and not results.breaks
