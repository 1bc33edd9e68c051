# frozen_string_literal: true

# Waits for RSpec or minitest to be defined, and attaches our reporter. It loads no library itself:
# that would choose a gem's version before Bundler could.
name_of = Module.instance_method(:name)
hooks = { 'RSpec::Core::Runner' => 'rspec', 'Minitest::CompositeReporter' => 'minitest' }
TracePoint.new(:end) do |point|
  hook = hooks.delete(name_of.bind(point.self).call)
  require_relative "testcell_#{hook}" if hook
end.enable
