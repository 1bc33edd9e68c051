#include "common/words.h"
#include "inspect/checks/units/probing.h"

static const char *own_conditions(const struct outline *outline, struct site *site)
{
    struct buffer conditions = {0};
    while (site_is(site = site_previous(site), "attribute_item"))
        if (text_equal(site_text(outline, site_part(site, "0.0")), "cfg"))
            buffer_format(&conditions, "%s ", text_substitute(site_text(outline, site), "\n", " "));
    return buffer_text(&conditions);
}

/* What lies inside a conditional item shares its conditions with no word more. */
static const char *conditions(const struct outline *outline, struct site *site)
{
    const char *own = own_conditions(outline, site);
    while (!*own && (site = site->parent))
        if (*own_conditions(outline, site))
            return " ";
    return own;
}

static bool is_constant(const struct outline *outline, struct site *function)
{
    site_each(part, function) {
        const char *text = site_is(part, "function_modifiers") ? site_text(outline, part) : "";
        if (find_word(text, text, "const"))
            return true;
    }
    return false;
}

static bool is_declaration(const struct outline *outline, struct site *site)
{
    (void)outline;
    return !site->function && site_is(site, "struct_item enum_item union_item type_item "
                                            "use_declaration function_signature_item");
}

/* `extern crate` serves a crate that is otherwise built without the standard library. */
const struct probing rust_probing = {
    .mark = "{ extern crate std as @NAME@; "
            "static ONCE: @NAME@::sync::Once = @NAME@::sync::Once::new(); "
            "ONCE.call_once(|| { let _ = @NAME@::fs::create_dir(\"@PATH@\"); }) }",
    .trap = "if @IF@ { panic!() }",
    .statement = "#[allow(warnings)] let () = @DO@; ",
    .around_statement = "{ #[allow(warnings)] let () = @DO@; @CODE@ }",
    .around_expression = "{ #[allow(warnings)] let () = @DO@; @CODE@ }",
    .breaker = "compile_error!(\"trap\"); ",
    .lists = "block",
    .namespaces = "source_file declaration_list",
    .labels = "label inner_attribute_item",
    .clauses = "match_arm",
    .attributes = "attribute_item",
    .shared = "const static struct enum union type use fn mod impl trait extern",
    .executing = "macro_definition macro_invocation",
    .refuses_marks = is_constant,
    .conditions = conditions,
    .is_declaration = is_declaration,
};
