/* Turns policy/seccomp.rules into a BPF program, printed as C.
 *
 * The program first checks the call's number against the ranges of the calls that are named, which
 * the kernel loads several times faster than a rule a call. libseccomp compiles the refusals that
 * follow. */
#include "common/files.h"

#include <errno.h>
#include <linux/filter.h>
#include <seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define CALL_LIMIT 1024
#define ARGUMENT_COUNT 6
#define ERRNO_LIMIT 256

struct filter {
    bool named[CALL_LIMIT + 1];
    scmp_filter_ctx refusals;
};

struct refusal {
    int call, number;
    struct strings conditions;
    struct scmp_arg_cmp chosen[ARGUMENT_COUNT];
};

struct program {
    struct sock_filter *items;
    size_t count;
};

static bool parse_condition(const char *text, struct scmp_arg_cmp *comparison,
                            struct strings *values)
{
    char *rest = NULL;
    *comparison = (struct scmp_arg_cmp){.arg = (unsigned)strtoul(text + strlen("arg"), &rest, 10)};
    const char *equals = strchr(rest, '=');
    if (*rest == '&') {
        comparison->op = SCMP_CMP_MASKED_EQ;
        comparison->datum_a = equals ? strtoull(rest + 1, NULL, 0) : 0;
    } else if (*rest == '>' || *rest == '=' || text_starts(rest, "!=")) {
        comparison->op = *rest == '>' ? SCMP_CMP_GT : *rest == '=' ? SCMP_CMP_EQ : SCMP_CMP_NE;
    } else {
        return false;
    }
    *values = text_split((equals ? equals : rest) + 1, ',');
    return true;
}

/* Adds a rule for each combination of the values of the conditions from `index` on. */
static bool add_refusal(struct filter *filter, struct refusal *refusal, unsigned index)
{
    if (index == refusal->conditions.count)
        return seccomp_rule_add_array(filter->refusals, SCMP_ACT_ERRNO((unsigned)refusal->number),
                                      refusal->call, index, refusal->chosen) == 0;
    struct scmp_arg_cmp pattern;
    struct strings values;
    if (index == ARGUMENT_COUNT ||
        !parse_condition(refusal->conditions.items[index], &pattern, &values))
        return false;
    strings_each(text, &values) {
        char *end = NULL;
        scmp_datum_t value = strtoull(text, &end, 0);
        refusal->chosen[index] = pattern;
        refusal->chosen[index].datum_a = pattern.datum_a ? pattern.datum_a : value;
        refusal->chosen[index].datum_b = pattern.op == SCMP_CMP_MASKED_EQ ? value : 0;
        if (*end || end == text || !add_refusal(filter, refusal, index + 1))
            return false;
    }
    return true;
}

static int errno_named(const char *name)
{
    for (int number = 1; number < ERRNO_LIMIT; number++)
        if (text_equal(strerrorname_np(number), name))
            return number;
    return 0;
}

static bool add_line(struct filter *filter, const char *line)
{
    struct strings words = text_split(text_trim(text_copy(line, strcspn(line, "#"))), ' ');
    struct strings calls = {0};
    const char *action = words.items[0];
    struct refusal refusal = {.number = errno_named(action)};
    for (size_t i = 1; i < words.count; i++)
        strings_add(text_starts(words.items[i], "arg") ? &refusal.conditions : &calls,
                    words.items[i]);
    if (!refusal.number && (!text_is(action, "allow", "") || refusal.conditions.count))
        return false;
    strings_each(call, &calls) {
        refusal.call = seccomp_syscall_resolve_name(call);
        if (refusal.call < 0 || refusal.call >= CALL_LIMIT)
            continue;
        if (!refusal.conditions.count)
            filter->named[refusal.call] = true;
        if (refusal.number && !add_refusal(filter, &refusal, 0))
            return false;
    }
    return true;
}

static void emit(struct program *program, uint16_t code, uint32_t value, uint8_t yes, uint8_t no)
{
    list_push(program, (struct sock_filter)BPF_JUMP(code, value, yes, no));
}

static struct program range_check(const bool *named)
{
    struct program program = {0};
    emit(&program, BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch), 0, 0);
    emit(&program, BPF_JMP | BPF_JEQ | BPF_K, seccomp_arch_native(), 1, 0);
    emit(&program, BPF_RET | BPF_K, SCMP_ACT_ERRNO(ENOSYS), 0, 0);
    emit(&program, BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr), 0, 0);
    for (uint32_t call = 0; call < CALL_LIMIT; call++) {
        if (!named[call])
            continue;
        uint32_t first = call;
        while (named[call + 1])
            call++;
        emit(&program, BPF_JMP | BPF_JGT | BPF_K, call, 2, 0);
        emit(&program, BPF_JMP | BPF_JGE | BPF_K, first, 0, 1);
        emit(&program, BPF_JMP | BPF_JA, 0, 0, 0);
    }
    emit(&program, BPF_RET | BPF_K, SCMP_ACT_ERRNO(ENOSYS), 0, 0);
    for (size_t i = 0; i < program.count; i++)
        if (program.items[i].code == (BPF_JMP | BPF_JA))
            program.items[i].k = (uint32_t)(program.count - i - 1);
    return program;
}

static bool compile(const char *path, struct filter *filter, struct error *err)
{
    struct buffer rules;
    if (!file_read(path, MIB, &rules, err))
        return false;
    struct strings lines = text_split(buffer_text(&rules), '\n');
    for (size_t i = 0; i < lines.count; i++)
        if (!add_line(filter, lines.items[i]))
            return fail(err, "%s:%zu: not a valid rule", path, i + 1);

    struct program program = range_check(filter->named);
    SCOPED_FD exported = memfd_create("filter", MFD_CLOEXEC);
    if (exported < 0 || seccomp_export_bpf(filter->refusals, exported) < 0 ||
        lseek(exported, 0, SEEK_SET) < 0)
        return fail(err, "libseccomp cannot compile %s", path);
    for (struct sock_filter step; read(exported, &step, sizeof step) == sizeof step;)
        list_push(&program, step);

    puts("#include <linux/filter.h>\nstatic struct sock_filter steps[] = {");
    for (const struct sock_filter *at = program.items; at < program.items + program.count; at++)
        printf("{%#x, %u, %u, %#x},\n", at->code, at->jt, at->jf, at->k);
    printf("};\nconst struct sock_fprog seccomp_filter = {%zu, steps};\n", program.count);
    return fflush(stdout) == 0 || fail_errno(err, "cannot write the filter");
}

int main(int argc, char **argv)
{
    struct error err = {.message = "usage: compile_seccomp RULES"};
    struct filter filter = {.refusals = seccomp_init(SCMP_ACT_ALLOW)};
    bool compiled = argc == 2 && compile(argv[1], &filter, &err);
    seccomp_release(filter.refusals);
    if (!compiled)
        error_print("compile_seccomp", &err);
    return !compiled;
}
