#include "inspect/frameworks/account.h"

#include "inspect/frameworks/failure.h"
#include "inspect/frameworks/watchdog.h"

#include <signal.h>
#include <string.h>

#define SIGNALLED 128

/* Mocha and Perl exit with the number of failures, which may look like a signal. */
static int signal_of(const struct run_part *part)
{
    int number = part->exit_code - SIGNALLED;
    bool is_signal = number > 0 && number <= SIGSYS && (size_t)part->exit_code != part->failed;
    return is_signal ? number : 0;
}

static const char *ending_of(const struct run_part *part)
{
    int number = signal_of(part);
    if (number)
        return text_format(", with SIG%s (%s)", sigabbrev_np(number), strsignal(number));
    return part->exit_code == EXIT_UNKNOWN ? ""
                                           : text_format(", with exit status %d", part->exit_code);
}

static const char *output_of(const struct results *results, const struct run_part *part)
{
    if (part->output || part->file)
        return text_trim(part->output ?: "");
    return text_trim(text_last_lines(*results->errors ? results->errors : results->out, 8));
}

/* The test did not finish, so it failed, and its part of the run broke there. */
static void blame(struct results *results, struct run_part *part, struct test_result test,
                  const char *fate, const char *cause)
{
    test.status = TEST_FAILED;
    test.amends = test.unfinished = true;
    test.part = part;
    const char *output = test.message ?: part->output ?: text_last_lines(results->errors, 8);
    const char *frames = failure_frames(text_format("%s\n%s", output, results->errors));
    /* A dump of the stack is mostly the runner's own frames. */
    test.message =
        text_trim(text_format("%s\n%s", cause, *frames && !test.message ? frames : output));
    results_add_test(results, &test);
    struct run_break *entry = results_set_unaccounted(results, part->file, test.message);
    if (entry && !results_is_planted(results, test.id)) {
        entry->test = test.id;
        entry->fate = fate;
    }
}

static void report(struct results *results, const struct run_part *part, const char *problem)
{
    results_set_unaccounted(results, part->file,
                            text_trim(text_format("%s\n%s", problem, output_of(results, part))));
}

static const char *first_without_result(const struct results *results, const struct run_part *part)
{
    strings_each(id, &part->collected)
        if (!map_get(&results->tests, id))
            return id;
    return NULL;
}

/* Gives what is wrong with the report of a part that reached its end, or NULL. */
static const char *gap_in(const struct results *results, const struct run_part *part)
{
    const char *lost = first_without_result(results, part);
    if (part->unreadable)
        return text_format("the test report cannot be read: %s", part->unreadable);
    if (results->request->fail_fast && results->run.failed)
        return NULL;
    if (lost)
        return text_format("there is no result for %s", lost);
    if (part->declares && part->declared != part->entries)
        return text_format("the test report announces %zu result%s, and has %zu", part->declared,
                           plural(part->declared), part->entries);
    if (part->declared_failures > part->failed)
        return text_format("the test report announces %zu failure%s, and has %zu",
                           part->declared_failures, plural(part->declared_failures), part->failed);
    return NULL;
}

static void check_exit_status(struct results *results, const struct run_part *part)
{
    bool is_whole = part == &results->run;
    bool explained =
        (part->failed && (!part->failure_code || part->exit_code == part->failure_code)) ||
        (is_whole && results->reply->breaks.count);
    /* Some runners fail when a selection matches nothing. */
    bool none_chosen = !part->tests && results->request->only.count;
    if (part->exit_code == 0 && part->failed)
        results_add_forgery(results,
                            text_format("%s exited with status 0, though it reported failures",
                                        part->file ?: "the run"));
    else if (part->exit_code > 0 && (signal_of(part) || !(explained || none_chosen)))
        report(results, part,
               text_format("it ended%s, which no test result explains", ending_of(part)));
}

/* Whether it failed before its first test, as a file does that cannot be imported. */
static bool did_not_load(const struct run_part *part)
{
    return !part->tests && !part->collected.count && !part->declared && !part->unreadable &&
           part->exit_code > 0 && (part->file || !part->ended);
}

static void account_for_part(struct results *results, struct run_part *part)
{
    const char *gap = gap_in(results, part);
    if (part->running.id && (!part->ended || !map_get(&results->tests, part->running.id))) {
        /* A runner that starts no process for a file dies with it. */
        const struct run_part *process =
            part->exit_code == EXIT_UNKNOWN && !results->run.ended ? &results->run : part;
        const char *cause = text_format("The run ended in this test%s.", ending_of(process));
        blame(results, part, part->running, "crashes", cause);
        results->run.running = results->run.running.id ? results->run.running : part->running;
    } else if (results_has_break(results, part->file)) {
        return;
    } else if (did_not_load(part)) {
        const char *output = output_of(results, part);
        const char *ending = text_format("it ended before any test%s\n%s", ending_of(part), output);
        /* The files that broke say why a run could not start. */
        if (part->file || !results->reply->breaks.count)
            results_add_break(results, part->file,
                              *output && !signal_of(part) ? output : text_trim(ending),
                              part->missing);
    } else if (!part->ended && !part->unreadable) {
        report(results, part, text_format("it ended early%s", ending_of(part)));
    } else if (gap) {
        report(results, part, gap);
    } else {
        check_exit_status(results, part);
    }
}

/* A run that was cut off from outside leaves every part unfinished, for one reason. */
static bool account_for_cut(struct results *results)
{
    const char *limit = results->limit, *why = NULL;
    struct test_result hung = results->run.running;
    for (size_t i = 0; i < results->parts.count && !hung.id; i++)
        hung = results->parts.items[i]->running;
    if (watchdog_ended_run(results, &hung, &why))
        blame(results, &results->run, hung, "hangs", why);
    else if (limit && hung.id)
        blame(results, &results->run, hung, "does not finish", limit);
    else if (limit)
        report(results, &results->run, limit);
    else
        return false;
    results->reply->limit = why ?: limit;
    return true;
}

void account_for_run(struct results *results)
{
    bool finished = !account_for_cut(results);
    if (finished && !results->reply->exit_status_only) {
        for (size_t i = 0; i < results->parts.count; i++)
            account_for_part(results, results->parts.items[i]);
        account_for_part(results, &results->run);
        finished = results->run.ended && !gap_in(results, &results->run);
    }
    list_each(broken, &results->reply->breaks)
        finished = finished && !broken->test;
    results->reply->finished = finished;
}
