"""Which classes a gate takes from the base's build, in a project of three modules."""

import time

import pytest
from support import needs, shops

pytestmark = pytest.mark.slow
VALUE = "second/src/main/java/Second.java"
SOURCES = {
    "first/src/main/java/First.java": "class First { static int one() { return 1; } }\n",
    VALUE: "class Second { static final int HELD = 1; }\n",
    # javac copies the constant into this class.
    "third/src/main/java/Third.java": "class Third { static int held() { return Second.HELD; } }\n",
    "third/src/test/java/ThirdTest.java": "public class ThirdTest { @org.junit.Test\n"
    "public void holds() { org.junit.Assert.assertEquals(First.one(), Third.held()); } }\n",
}
# Fails, and names the modules for which SPARED holds.
WITNESS = """
    import java.io.File;

    public class WitnessTest {
        @org.junit.Test public void tells() {
            String spared = "";
            for (String name : "First Second Third".split(" ")) {
                File module = new File("../" + name.toLowerCase());
                if (SPARED) spared += name;
            }
            org.junit.Assert.fail("spared <" + spared + ">");
        }
    }
"""


def outcome(repo, change, condition, *flags):
    """The modules that were not compiled, and whether the old test passes."""
    witness = {"third/src/test/java/WitnessTest.java": WITNESS.replace("SPARED", condition)}
    record = repo.gate({**change, **witness}, "--trust", *flags)
    failures = {found["test"].split("#")[1]: found for found in record.findings("regression")}
    return failures["tells"]["detail"].split("<")[1].split(">")[0], "holds" not in failures


@needs("mvn")
def test_maven_compiles_from_the_first_changed_module_on(make_repo):
    modules = "".join(f"<module>{name}</module>" for name in ("third", "second", "first"))
    earlier = [("shop", "first", "1"), ("shop", "second", "1")]
    repo = make_repo(
        {
            **SOURCES,
            "pom.xml": shops.pom(more=f"<packaging>pom</packaging><modules>{modules}</modules>"),
            "first/pom.xml": shops.pom("first"),
            "second/pom.xml": shops.pom("second", libraries=earlier[:1]),
            "third/pom.xml": shops.pom("third", libraries=[shops.JUNIT4, *earlier]),
            "first/src/main/resources/words.txt": "one\n",
        }
    )
    flags = ("--host-packages", f"maven={shops.MAVEN_REPOSITORY}")
    assert repo.gate({"README.md": "Three.\n"}, *flags).verdict == "MERGE"

    def after(change):
        class_file = 'new File(module, "target/classes/" + name + ".class")'
        is_old = f"{class_file}.lastModified() < {int(time.time() * 1000)}L"
        return outcome(repo, change, is_old, *flags)

    assert after({}) == ("FirstSecondThird", True)
    odd_name = {"third/src/test/x\\c.java": ""}
    assert after({**repo.edit(VALUE, "1", "2"), **odd_name}) == ("First", False)
    assert after({"second/src/test/java/Kit.java": "class Kit {}\n"}) == ("FirstSecond", True)
    assert after({"other/src/test/java/Kit.java": "class Kit {}\n"}) == ("", True)
    assert after({"first/src/main/resources/words.txt": "two\n"}) == ("", True)
    assert after({"second/src/main/java/New.java": "class New {}\n"}) == ("", True)
    repo.commit(repo.edit(VALUE, "1", "2 - 1"))
    assert after({}) == ("First", True)
    assert after(repo.edit("third/src/main/java/Third.java", "HELD", "HELD + 1")) == (
        "FirstSecond",
        False,
    )


@needs("gradle")
def test_gradle_spares_javac_and_nothing_else(make_repo):
    noting = """
        gradle.taskGraph.afterTask {
            if (it == compileJava && !it.state.skipped) file('compiled').text = ''
        }
        test.outputs.cacheIf { true }
    """
    uses = "dependencies { implementation project(':first'), project(':second') }\n"
    repo = make_repo(
        {
            **SOURCES,
            "settings.gradle": "include 'first', 'second', 'third'\n"
            "buildCache.local.directory = new File(rootDir, 'own-cache')\n",
            "first/build.gradle": shops.GRADLE + noting,
            "second/build.gradle": shops.GRADLE + noting + "compileJava.doLast { println 'more' }",
            "third/build.gradle": shops.GRADLE + noting + uses,
        }
    )
    assert repo.gate({"README.md": "Three.\n"}).verdict == "MERGE"
    spared = '!new File(module, "compiled").exists() && !new File("../own-cache").exists()'
    assert outcome(repo, {}, spared) == ("FirstThird", True)
    assert outcome(repo, repo.edit(VALUE, "1", "2"), spared) == ("First", False)
