# frozen_string_literal: true

require_relative 'testcell_journal'

module Testcell
  # One of minitest's reporters, and the first, so that the others never see the planted failure.
  class MinitestReporter < Minitest::AbstractReporter
    def io
      @all.reporters[1].io
    end

    def initialize(journal, all)
      super()
      @journal = journal
      @all = all
      @tests = {}
    end

    def start
      Minitest::Runnable.runnables.each do |suite|
        tests = suite.public_instance_methods.grep(/\Atest_/).map(&:to_s).sort
        tests = tests.map { |name| [name, test_in(suite, name)] }.to_h
        select(suite, tests) if @journal.selects?
      end
    end

    # Rails's parallel workers announce a test after it has run, and give no real class.
    def prerecord(suite, name)
      synchronize { @journal.mark(test_in(suite, name)) } if suite.is_a?(Class)
    end

    def record(result)
      suite = result.respond_to?(:klass) ? result.klass : result.class.name
      place = result.respond_to?(:source_location) ? result.source_location : nil
      status = result.passed? ? 'passed' : 'failed'
      status = 'skipped' if result.skipped?
      message = explain(result.failure) if status == 'failed'
      synchronize { @journal.record(test_of(suite, result.name, place), status, message) }
      result.failures.clear if @planted && suite == @planted.name
    end

    def report
      run_planted if @journal.planted
      @journal.finish
    end

    private

    def test_in(suite, name)
      test_of(suite.name, name, suite.method_defined?(name) ? suite.instance_method(name).source_location : nil)
    end

    # A spec's methods are numbered, and the numbers shift when one is added.
    def test_of(suite, method, place)
      @tests[[suite.to_s, method.to_s, place&.first(2)]] ||= begin
        name = method.to_s.sub(/\Atest_\d{4}_/, '')
        @journal.declare("#{suite}##{name}", name, *(place || [nil, nil]).first(2))
      end
    end

    def explain(failure)
      error = failure.respond_to?(:error) ? failure.error : failure
      kind = error.is_a?(Minitest::Assertion) ? '' : "#{error.class}: "
      @journal.explain(kind + error.message, error.backtrace)
    end

    def select(suite, tests)
      wanted = tests.select { |_, test| @journal.wanted?(test) }.keys
      filter = Module.new
      filter.define_method(:runnable_methods) { equal?(suite) ? super() & wanted : super() }
      suite.singleton_class.prepend(filter)
    end

    def run_planted
      @planted = Object.const_set("Z#{@journal.planted}Test", Class.new(Minitest::Test))
      @planted.define_method(:test_size) { assert_equal 3, %w[a b].size }
      @all.prerecord(@planted, 'test_size')
      @all.record(@planted.new('test_size').run)
    end
  end

  # Comes after the plugins, some of which replace every reporter that they find.
  module MinitestPlugins
    def init_plugins(options)
      super
      journal = Journal.start
      reporter.reporters.unshift(MinitestReporter.new(journal, reporter)) if journal
    end
  end
end

Minitest.singleton_class.prepend(Testcell::MinitestPlugins)
