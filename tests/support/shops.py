"""A small project for each framework of Ruby, PHP, shell and Java.

Its product has `work`, which the test `works` calls and whose first statement is a %s, and `idle`,
which nothing calls. Both return 1.
"""

import shutil
from pathlib import Path

RUBY = (
    "module Shop\n  def self.work\n    %s\n    1\n  end\n\n  def self.idle\n    1 * 1\n  end\nend\n"
)
RSPEC = """require 'shop'
RSpec.describe 'shop' do
  it('calm') { expect(1).to eq(1) }
  it('%s') { expect(Shop.work).to eq(%d) }
end
"""
MINITEST = """require 'minitest/autorun'
require 'shop'
class %sTest < Minitest::Test
  def test_calm
    assert true
  end

  def test_%s
    assert_equal %d, Shop.work
  end
end
"""
RAKEFILE = """require 'rake/testtask'
Rake::TestTask.new { |task| task.pattern = 'test/**/*_test.rb' }
"""
PHP = """<?php
class Shop
{
    public static function work()
    {
        %s;
        return 1;
    }

    public static function idle()
    {
        return 1 * 1;
    }
}
"""
PHPUNIT = """<?php
class %sTest extends PHPUnit\\Framework\\TestCase
{
    public function testCalm() { $this->assertTrue(true); }
    public function test%s() { $this->assertSame(%d, Shop::work()); }
}
"""
PHPUNIT_XML = """<phpunit bootstrap="tests/bootstrap.php">
  <testsuites><testsuite name="all"><directory>tests</directory></testsuite></testsuites>
</phpunit>
"""
PHP_BOOTSTRAP = """<?php
spl_autoload_register(function ($name) {
    if (is_file($path = __DIR__ . "/../src/$name.php")) require $path;
});
"""
SHELL = "work() {\n  %s\n  echo 1\n}\n\nidle() {\n  echo $((1 * 1))\n}\n"
BATS = """setup() {
  source "$BATS_TEST_DIRNAME/../shop.sh"
}

@test "calm" {
  true
}

@test "%s" {
  work >"$BATS_TEST_TMPDIR/out"
  [ "$(cat "$BATS_TEST_TMPDIR/out")" = %d ]
}
"""
JAVA = """package shop;

public class Shop {
    public static int work() {
        %s;
        return 1;
    }

    public static int idle() {
        return 1 * 1;
    }
}
"""
JUNIT = """package shop;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class %sTest {
    @Test
    public void calm() {}

    @Test
    public void %s() {
        assertEquals(%d, Shop.work());
    }
}
"""
MAVEN_REPOSITORY = Path("/usr/share/maven-repo")
PLUGINS = ("maven-resources-plugin", "maven-compiler-plugin", "maven-surefire-plugin")
JUNIT4 = ("junit", "junit", "4.x")


def newest_plugin(name):
    versions = [path.name for path in MAVEN_REPOSITORY.glob(f"org/apache/maven/plugins/{name}/*")]
    return max(versions, key=lambda text: [int(part) for part in text.split(".")], default=None)


def has_java_libraries():
    return shutil.which("javac") and all(map(newest_plugin, PLUGINS))


def pom(name="shop", more="", libraries=(JUNIT4,)):
    """With the versions that Debian packages."""
    plugins = "".join(
        f"<plugin><artifactId>{plugin}</artifactId><version>{newest_plugin(plugin)}</version></plugin>"
        for plugin in PLUGINS
    )
    dependencies = "".join(
        "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>"
        "</dependency>".format(*library)
        for library in libraries
    )
    return f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>shop</groupId><artifactId>{name}</artifactId><version>1</version>{more}
  <properties>
    <maven.compiler.source>17</maven.compiler.source>
    <maven.compiler.target>17</maven.compiler.target>
  </properties>
  <dependencies>{dependencies}</dependencies>
  <build><plugins>{plugins}</plugins></build>
</project>
"""


# Gradle 4 knows `testImplementation` too.
GRADLE = f"""apply plugin: 'java'
repositories {{ maven {{ url = uri('{MAVEN_REPOSITORY}') }} }}
dependencies {{ testImplementation 'junit:junit:4.x' }}
"""
