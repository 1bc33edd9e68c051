/* What the model is told. */
#include "common/embedded.h"
#include "common/languages.h"
#include "common/secrets.h"
#include "front/progress/progress.h"
#include "front/prove/proof.h"

#include <string.h>

#define LONGEST_COMPLAINTS (16 * KIB)
#define MOST_PARTS 200

const char *proved_languages(void)
{
    const char *names = "";
    facts_each(row, "proved")
        names = text_format("%s%s%s", names,
                            !*names        ? ""
                            : row[1].count ? ", "
                                           : " or ",
                            *row->items);
    return names;
}

const char *prompt_text(const char *name)
{
    return embedded_find(text_format("src/front/prove/texts/%s.txt", name))->content;
}

/* Credential files never get this far. This is for a secret that was pasted into the code. */
static const char *without_secrets(const struct proof *proof, const char *text)
{
    struct strings lines = text_split(network_redact(&proof->gate.sandbox, text), '\n');
    bool in_key = false;
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        if (in_key || secret_value(line))
            lines.items[i] = "[a line that looks secret is withheld]";
        if (strstr(line, "PRIVATE KEY-----") || in_key)
            in_key = !strstr(line, "-----END");
    }
    return strings_join(&lines, "\n");
}

const char *prompt_part(const struct proof *proof, const char *tag, const char *text)
{
    return text_format("<%s>\n%s\n</%s>\n\n", tag,
                       text_substitute(without_secrets(proof, text), "</", "<\\/"), tag);
}

static const char *describe_context(const struct proof *proof, const struct context_reply *context)
{
    struct buffer text = {0};
    if (proof->intent)
        buffer_add_text(&text, prompt_part(proof, "intent", proof->intent));
    size_t named = 0;
    list_each(part, &context->parts) {
        const char *kind = part->kind, *path = part->path;
        if (part->text)
            buffer_format(&text, "<%s path=\"%s\">\n%s</%s>\n\n", kind, path,
                          without_secrets(proof, part->text), kind);
        else if (named++ < MOST_PARTS)
            buffer_format(&text, "%s changed too, and is not shown.\n\n", path);
    }
    list_each(home, &context->homes) {
        const char *runner = home->runner;
        buffer_format(&text, "Tests of %s run with %s, from a file such as %s.", home->target,
                      text_is(runner, "node", "borp") ? "node:test" : runner, home->path);
        if (home->package)
            buffer_format(&text, " It is in package %s.", home->package);
        if (home->loader)
            buffer_format(&text, " It loads modules with %s.", home->loader);
        buffer_add_text(&text, "\n");
    }
    return buffer_text(&text);
}

bool ask_for_files(struct proof *proof, const struct context_reply *context, cJSON **files,
                   struct error *err)
{
    size_t suite = context->homes.count ? (size_t)context->homes.items[0].suite : SIZE_MAX;
    *files = NULL;
    if (suite >= proof->gate.project.suites.count)
        return fail(
            err,
            "found no changed %s code to propose tests for; `testcell check` judges any change",
            proved_languages());
    proof->model.request.system =
        prompt_text(proof->request->characterize ? "characterize" : "propose");
    const char *question = describe_context(proof, context);
    if (proof->request->dry_run)
        return model_preview(&proof->model, question, &proof->preview, err);
    /* Before any token is spent. */
    if (proof->gate.patched.suites[suite].unusable)
        return fail(err, "%s", proof->gate.patched.suites[suite].unusable);
    progress("asking %s", proof->model.request.model);
    return model_ask(&proof->model, question, question, files, err);
}

bool ask_for_repair(struct proof *proof, const char *complaints, cJSON **files, struct error *err)
{
    const char *errors = without_secrets(proof, text_shorten(complaints, LONGEST_COMPLAINTS));
    progress("asking %s for a repair", proof->model.request.model);
    /* The same files fail on the same change in the same way, whatever the words of this run. */
    return model_ask(&proof->model,
                     text_format("%s\n<errors>\n%s</errors>\n", prompt_text("repair"), errors),
                     prompt_text("repair"), files, err);
}
