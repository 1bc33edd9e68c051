# frozen_string_literal: true

module Testcell
  # Writes the events that formats/events.h describes, and the watchdog's progress files. Tests stub
  # File, Time and Process, so what it needs of them is taken beforehand.
  class Journal
    Test = Struct.new(:id, :name, :file, :line)
    OPEN = File.method(:open)
    CLOCK = Process.method(:clock_gettime)
    MOST_FRAMES = 4
    SETTINGS = File.readlines(File.join(__dir__, 'settings'), encoding: 'UTF-8')
                   .map { |line| line.chomp.split(' ', 2) }
                   .group_by(&:first).transform_values { |rows| rows.map(&:last) }
    REPORTS = SETTINGS['reports'].first

    class << self
      # Nil for a run that a test started, in its own process or in another.
      def start
        return if @active || !ENV['TESTCELL_RUBY_START'] || below_a_run?

        @active = new
      end

      def release
        @active = nil
      end

      private

      def below_a_run?
        pid = Process.ppid
        until pid <= 1
          return true if File.exist?("#{REPORTS}/progress.#{pid}.0")

          pid = File.binread("/proc/#{pid}/stat").rpartition(')').last.split[1].to_i
        end
      rescue SystemCallError
        false
      end
    end

    def initialize
      @top = File.join(File.expand_path(SETTINGS['top'].first, ENV['TESTCELL_RUBY_START']), '')
      @pid = Process.pid
      @count = 0
      @uses = Hash.new(0)
      @only, @files = %w[only file].map { |key| SETTINGS.fetch(key, []).group_by(&:itself) }
      mark(nil)
      write(began: 1)
    end

    def planted
      SETTINGS['planted']&.first
    end

    def fail_fast?
      SETTINGS.key?('fail_fast')
    end

    def selects?
      !(@only.empty? && @files.empty?)
    end

    def wanted?(test)
      @only.key?(test.id) || @files.key?(test.file)
    end

    # Tests are declared in the source's order, so a repeated title keeps its number in any run.
    def declare(title, name, path, line)
      path &&= File.expand_path(path)
      file = text(path[@top.size..-1]) if path&.start_with?(@top)
      id = [file, text(title)].compact.join('::').tr("\r\n", '  ')
      uses = @uses[id] += 1
      Test.new(uses > 1 ? "#{id} ##{uses}" : id, name, file, line)
    end

    def mark(test)
      now = CLOCK.call(Process::CLOCK_MONOTONIC, :millisecond)
      append("progress.#{@pid}.0", "#{now} #{test&.id}\n")
    end

    def record(test, status, message = nil)
      mark(nil)
      @count += 1
      write(test: test.id, name: test.name, file: test.file, line: test.line, status: status,
            message: message)
    end

    def broke(message)
      @count += 1
      write(broke: message)
    end

    def finish
      write(ended: @count)
      self.class.release
    end

    # The message, and the frames that lie in the project.
    def explain(message, backtrace)
      frames = Array(backtrace).map { |frame| text(frame).sub(%r{\A(#{Regexp.escape(@top)}|\./)}, '') }
      frames = frames.grep_v(%r{\A[/<]|(\A|/)vendor/}).first(MOST_FRAMES)
      [text(message).gsub(/\e\[[0-9;]*m/, '').strip, *frames.map { |frame| "at #{frame}" }].join("\n")
    end

    private

    def text(value)
      value.to_s.dup.force_encoding('UTF-8').scrub
    end

    def json(value)
      return value.to_s if value.is_a?(Integer)

      "\"#{text(value).gsub(/["\\\x00-\x1f]/) { |character| format('\\u%04x', character.ord) }}\""
    end

    def write(event)
      members = event.compact.map { |key, value| "\"#{key}\":#{json(value)}" }
      append('events', "{#{members.join(',')}}\n")
    end

    def append(name, line)
      (@open ||= {})[name] ||= OPEN.call("#{REPORTS}/#{name}", 'ab').tap { |file| file.sync = true }
      @open[name].write(line)
    end
  end
end
