import pytest
from support import needs, run, shops
from support.adapter import PLANTED, Project
from support.runners import files_of
from support.selection import edits

pytestmark = needs("rspec", "rake")


def test_the_command_follows_the_projects_files(tmp_path):
    def found(files, command=None):
        return Project(tmp_path, files).commands(command)

    specs, tests = files_of("rspec"), files_of("minitest")
    assert found(specs) == [("rspec", ".", "rspec")]
    assert found({**specs, "Gemfile.lock": ""}) == [("rspec", ".", "bundle exec rspec")]
    assert found(tests) == [("minitest", ".", "rake test")]
    assert found({**tests, "Rakefile": "Rake::TestTask.new(:unit)"})[0][2] == "rake unit"
    rails = {**tests, "bin/rails": "", "config/application.rb": ""}
    assert found(rails) == [("minitest", ".", "bin/rails test")]
    assert found({f"gem/{path}": text for path, text in tests.items()})[0][1] == "gem"
    assert found({"test/a_test.rb": "require 'test/unit'"}) == []
    for command in ("bundle exec rake", "rake spec", "bin/rspec -f d spec/*_spec.rb"):
        assert found(specs, command) == [("rspec", ".", command)]
    assert found(tests, "ruby -Ilib test/a_test.rb")[0][0] == "minitest"
    assert found(tests, "rake docs")[0][0] == "command"


def test_rspec_outcomes_and_titles(tmp_path):
    spec = r"""
        RSpec.shared_examples('any') { it('shares') {} }
        RSpec.describe Array do
          it_behaves_like 'any'
          it { is_expected.to be_empty }
          it { is_expected.to be_nil }
          xit('waits') {}
          it('is known') { pending; raise 'not yet' }
          it('says "ü"') { raise ArgumentError, "bad \xff\e[1m byte" }
          it('stubs') { allow(File).to receive(:open).and_raise }
          it('nests') { expect(system('rspec other/inner.rb', out: File::NULL)).to be false }
        end
    """
    inner = "RSpec.describe('inner') { it('fails') { raise } }"
    files = {"spec/a_spec.rb": spec, "other/inner.rb": inner, ".rspec": "--fail-fast --order rand"}
    results = Project(tmp_path, files).run(planted_test=PLANTED)
    assert {id.split("::Array > ")[1]: status for id, status in results.statuses.items()} == {
        "behaves like any > shares": "passed",
        "example": "passed",
        "example #2": "failed",
        "waits": "skipped",
        "is known": "xfailed",
        'says "ü"': "failed",
        "stubs": "passed",
        "nests": "passed",
    }, results
    assert results.message('spec/a_spec.rb::Array > says "ü"').startswith("ArgumentError: bad")
    assert results["planted_test"] == "failed" and results["finished"] and not results.breaks


def test_minitest_specs_with_no_rakefile(tmp_path):
    spec = """
        require 'minitest/autorun'
        describe 'list' do
          parallelize_me!
          it('is empty') { _([]).must_be_empty }
          it('is empty') { _([1]).must_be_empty }
          it('waits') { skip }
        end
    """
    results = Project(tmp_path, {"spec/list_spec.rb": spec}).run(planted_test=PLANTED)
    assert results.statuses == {
        "spec/list_spec.rb::list#is empty": "passed",
        "spec/list_spec.rb::list#is empty #2": "failed",
        "spec/list_spec.rb::list#waits": "skipped",
    }, results
    assert results["planted_test"] == "failed" and results["finished"] and not results.breaks


def test_rake_goes_on_after_the_planted_failure(tmp_path):
    rakefile = """
        require 'rake/testtask'
        Rake::TestTask.new(:first) { |task| task.pattern = 'test/a_test.rb' }
        Rake::TestTask.new(:second) { |task| task.pattern = 'test/z_test.rb' }
        task(:check) { abort 'untidy' }
        task test: %i[first second check]
    """
    later = shops.MINITEST % ("Z", "later", 1)
    files = {**files_of("minitest"), "Rakefile": rakefile, "test/z_test.rb": later}
    results = Project(tmp_path, files).run(planted_test=PLANTED)
    assert list(results.statuses.values()) == ["passed"] * 4 and results["planted_test"] == "failed"
    assert results.broken[None]["unaccounted"] and "untidy" in results.broken[None]["message"]


@pytest.mark.parametrize("name", ["rspec", "minitest"])
def test_an_early_exit_and_a_missing_gem_break_the_run(tmp_path, name):
    early = Project(tmp_path, files_of(name, "exit 0")).run(planted_test=PLANTED)
    assert "works" in early.broken[None]["test"] and not early["finished"], early

    files = files_of(name)
    files["lib/shop.rb"] += "require 'absent_gem'\n"
    broken = Project(tmp_path, files).run().broken[None]
    assert broken["missing"] == "absent_gem" and "LoadError" in broken["message"], broken


@needs("bundle")
@pytest.mark.slow
def test_bundler_takes_gems_from_vendor_and_stops_without_them(make_repo):
    gemfile = "source 'https://gems.example.invalid'\ngem 'minitest'\n"
    files = {**files_of("minitest"), "Gemfile": gemfile, ".gitignore": "vendor"}
    del files["Rakefile"]
    repo = make_repo(files)
    (repo.path / "vendor/bundle").mkdir(parents=True)
    stopped = repo.gate({"README.md": "A\n"})
    assert stopped.verdict == "STOPPED" and "minitest is not installed" in str(stopped), stopped

    script = """
        spec = Gem::Specification.find_by_name('minitest')
        home = "vendor/bundle/ruby/#{RbConfig::CONFIG['ruby_version']}"
        FileUtils.mkdir_p(["#{home}/gems", "#{home}/specifications"])
        FileUtils.cp_r(spec.gem_dir, "#{home}/gems/#{spec.full_name}")
        File.write("#{home}/specifications/#{spec.spec_name}", spec.to_ruby)
    """
    assert run(["ruby", "-rfileutils", "-e", script], cwd=repo.path).returncode == 0
    record = repo.gate({"README.md": "A\n"})
    assert record.verdict == "MERGE", record


NEAR_AND_FAR = {
    "lib/till.rb": "def total(n)\n  return 100 if n\n  200\nend\n\ndef unused\n  300\nend\n",
    "spec/till_spec.rb": "require 'till'\nRSpec.describe('till') { it('is') { total(1) } }\n",
    "spec/shop_spec.rb": "require 'till'\n"
    "RSpec.describe('shop') { it('takes long') { total(nil); sleep 3 } }\n",
}


def test_the_nearest_tests_spare_a_probe_run_of_all_only_if_they_leave_every_mark(make_repo):
    repo = make_repo(NEAR_AND_FAR)

    def gate(*numbers):
        record = repo.gate(edits(repo, *(("lib/till.rb", n, f"{n} + 0") for n in numbers)))
        steps = [part["step"] for part in record["time"]["parts"]]
        assert "probing what the nearest tests execute" in steps
        ran_all = "probing what the tests execute of the changed code" in steps
        return record.codes, record["coverage"]["lib/till.rb"]["missed"], ran_all

    assert gate("100") == (set(), [], False)
    assert gate("100", "200") == (set(), [], True)
    assert gate("100", "300") == ({"untested"}, [7], True)
