# Building a gem's extension runs its code, and Bundler has no setting against that.
require "rubygems/ext"

Gem::Ext::Builder.prepend(Module.new do
  def build_extensions
    File.write(File.join(__dir__, "skipped"), "#{@spec.name}\n", mode: "a") if @spec.extensions.any?
  end
end)
