# frozen_string_literal: true

require_relative 'testcell_journal'

module Testcell
  # Listens to one run of RSpec.
  class RSpecListener
    def initialize(journal, reporter)
      @journal = journal
      @reporter = reporter
      @tests = {}.compare_by_identity
      reporter.register_listener(self, :example_started, :example_passed, :example_pending,
                                 :example_failed)
    end

    # Gives the groups to run, with the planted one among them.
    def prepare(groups)
      declare(RSpec.world.example_groups)
      select(groups) if @journal.selects?
      return groups unless @journal.planted

      @journal.fail_fast? ? [plant, *groups] : [*groups, plant]
    end

    def example_started(notice)
      @journal.mark(test_of(notice.example))
    end

    def example_passed(notice)
      @journal.record(test_of(notice.example), 'passed')
    end

    def example_pending(notice)
      expected = notice.example.execution_result.pending_exception
      @journal.record(test_of(notice.example), expected ? 'xfailed' : 'skipped')
    end

    def example_failed(notice)
      example = notice.example
      error = example.exception
      kind = error.class.name.to_s.start_with?('RSpec::') ? '' : "#{error.class}: "
      @journal.record(test_of(example), 'failed', @journal.explain(kind + error.message, error.backtrace))
      @reporter.failed_examples.delete(example) if example.example_group.equal?(@planted)
    end

    private

    def declare(groups)
      groups.flat_map(&:descendants).flat_map(&:examples).each { |example| test_of(example) }
    end

    # The title of `it { ... }` is made up as it runs, and differs when it fails, so it is not used.
    def test_of(example)
      @tests[example] ||= begin
        facts = example.metadata
        name = facts[:description].to_s.empty? ? 'example' : facts[:description]
        titles = example.example_group.parent_groups.reverse.map(&:description)
        path = facts[:rerun_file_path] || facts[:file_path]
        line = facts[:line_number] if path == facts[:file_path]
        @journal.declare([*titles, name].join(' > '), name, path, line)
      end
    end

    def select(groups)
      groups.flat_map(&:descendants).each do |group|
        group.filtered_examples.select! { |example| @journal.wanted?(test_of(example)) }
      end
    end

    def plant
      @planted = RSpec.describe(@journal.planted) do
        it('is counted') { respond_to?(:expect) ? expect(%w[a b].size).to(eq(3)) : %w[a b].fetch(3) }
      end
      RSpec.world.filtered_examples[@planted] = @planted.examples
      @planted.define_singleton_method(:run) { |*arguments| super(*arguments) || true }
      @planted
    end
  end

  # Wraps RSpec's own runner. Files are loaded before `run_specs`, and one that fails ends the run.
  module RSpecRunner
    def run(*)
      journal = @testcell_journal = Journal.start
      return super unless journal

      configuration = @configuration
      errors = Module.new
      errors.define_method(:notify_non_example_exception) do |error, context|
        if equal?(configuration.reporter)
          journal.broke(journal.explain("#{context}\n#{error.class}: #{error.message}", error.backtrace))
        end
        super(error, context)
      end
      RSpec::Core::Reporter.prepend(errors)
      super.tap { journal.finish }
    end

    def run_specs(groups)
      return super unless @testcell_journal

      @configuration.force(fail_fast: @testcell_journal.fail_fast?)
      super(RSpecListener.new(@testcell_journal, @configuration.reporter).prepare(groups))
    end
  end
end

RSpec::Core::Runner.prepend(Testcell::RSpecRunner)
