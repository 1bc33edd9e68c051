"""Maven and Gradle. The registry serves Debian's own Maven repository."""

import os
import re
from pathlib import Path

import pytest
from support import TESTCELL, needs, run, write_files
from support.advice import cause, follow

DEBIAN = Path("/usr/share/maven-repo")
PLUGINS = DEBIAN / "org/apache/maven/plugins"
INSTALL = ("--network", "install")
SOURCE = "src/main/java/App.java"
FILES = {
    SOURCE: "public class App {\n  static int twice(int n) {\n    return 2 * n;\n  }\n}\n",
    "src/test/java/AppTest.java": """
        public class AppTest {
          @org.junit.Test
          public void doubles() {
            org.junit.Assert.assertEquals(4, App.twice(2));
          }
        }
    """,
    ".gitignore": "target\nbuild\n.gradle\n",
}
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not (PLUGINS / "maven-surefire-plugin").exists(), reason="needs libsurefire-java"
    ),
]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, registry):
    registry.folder = DEBIAN
    settings = f"""
        <settings>
          <servers><server><id>own</id><username>u</username><password>canary</password></server></servers>
          <mirrors>
            <!-- <mirror><mirrorOf>*</mirrorOf><url>http://old.example.test/</url></mirror> -->
            <mirror><id>own</id><mirrorOf>*</mirrorOf><url>{registry.url}/</url></mirror>
          </mirrors>
        </settings>
    """
    write_files(tmp_path / "home", {".m2/settings.xml": settings})
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("GRADLE_USER_HOME", raising=False)
    return tmp_path / "home"


def plugin(name):
    version = max(os.listdir(PLUGINS / f"maven-{name}-plugin"))
    return (
        f"<plugin><artifactId>maven-{name}-plugin</artifactId><version>{version}</version></plugin>"
    )


def pom(name, more):
    return f"""
        <project><modelVersion>4.0.0</modelVersion>
          <groupId>own</groupId><artifactId>{name}</artifactId><version>1</version>
          {more}
        </project>
    """


def settings():
    return f"""
        <properties>
          <maven.compiler.source>8</maven.compiler.source>
          <maven.compiler.target>8</maven.compiler.target>
        </properties>
        <dependencies><dependency>
          <groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version>
        </dependency></dependencies>
        <build><plugins>{plugin("resources")}{plugin("compiler")}{plugin("surefire")}</plugins></build>
    """


def broken(project, path=SOURCE):
    return project.edit(path, "2 * n", "3 * n")


@needs("mvn")
def test_maven_installs_a_project_s_modules_from_the_operator_s_mirror(make_repo, registry):
    parent = (
        "<parent><groupId>own</groupId><artifactId>all</artifactId><version>1</version></parent>"
    )
    modules = "<packaging>pom</packaging><modules><module>core</module></modules>"
    project = make_repo(
        {
            **{f"core/{path}": text for path, text in FILES.items()},
            "pom.xml": pom("all", modules + settings()),
            "core/pom.xml": pom("core", parent),
        }
    )
    record = project.gate(broken(project, f"core/{SOURCE}"), *INSTALL)
    assert record.codes == {"regression"}, record
    assert not any("Authorization" in headers for _, headers in registry.requests)
    registry.requests.clear()
    record = project.gate(project.edit(f"core/{SOURCE}", "2 * n", "n + n"))
    assert record.verdict == "MERGE", record
    assert not registry.requests
    unknown = project.edit("pom.xml", "4.x", "0.1")
    assert "junit:jar:0.1" in cause(project.gate(unknown, *INSTALL, "--trust"))


@needs("mvn")
def test_a_filled_maven_repository_is_shown_by_the_flag_that_the_message_names(make_repo, home):
    project = make_repo({**FILES, "pom.xml": pom("app", settings())})
    filled = run(["mvn", "-B", "test"], cwd=project.path, env={"MAVEN_OPTS": f"-Duser.home={home}"})
    assert filled.returncode == 0, filled.stdout
    project.git("clean", "-fdxq")
    command = ("--test", "mvn -o test")
    message = cause(project.gate(broken(project), *command))
    assert re.search("maven-resources-plugin", message)
    assert not re.search(r"\[\d*m", message)
    flags = follow(message)
    assert flags == ["--host-packages", "maven"]
    assert project.gate(broken(project), *command, *flags).codes == {"regression"}
    plain = ("--", "mvn", "-o", "-q", "test")
    assert run([TESTCELL, "run", *flags, *plain], cwd=project.path).returncode == 0


@pytest.fixture
def gradle_project(make_repo, registry):
    script = f"""
        apply plugin: 'java'
        repositories {{ maven {{
            url = '{registry.url}/'
            if (delegate.hasProperty('allowInsecureProtocol')) allowInsecureProtocol = true
        }} }}
        dependencies {{ testImplementation 'junit:junit:4.x' }}
    """
    return make_repo({**FILES, "build.gradle": script, "settings.gradle": "rootProject.name = 'a'"})


@needs("gradle")
def test_gradle_installs_from_an_allowed_host(gradle_project, registry):
    change = gradle_project.patch(broken(gradle_project))
    fetched = run([TESTCELL, "fetch", gradle_project.path, "--allow-host", registry.host])
    assert fetched.returncode == 0, fetched.stderr
    registry.requests.clear()
    record = gradle_project.gate(change)
    assert record.codes == {"regression"}, record.get("cause")
    assert not registry.requests


@needs("gradle")
def test_a_filled_gradle_cache_is_shown_by_the_flag(gradle_project, home):
    version = re.search(r"Gradle (\d+)\.(\d+)", run(["gradle", "--version"]).stdout)
    if (int(version[1]), int(version[2])) < (6, 2):
        pytest.skip("needs Gradle 6.2, for a read-only cache")
    env = {"GRADLE_USER_HOME": home / ".gradle"}
    filled = run(["gradle", "--no-daemon", "test"], cwd=gradle_project.path, env=env)
    assert filled.returncode == 0, filled.stderr
    gradle_project.git("clean", "-fdxq")
    flags = follow(cause(gradle_project.gate(broken(gradle_project))))
    assert flags == ["--host-packages", "gradle"]
    assert gradle_project.gate(broken(gradle_project), *flags).codes == {"regression"}
