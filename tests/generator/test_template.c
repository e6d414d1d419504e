#include "tests/support/testing.h"

#include "generator/rules.h"
#include "generator/template.h"

struct listing {
    const struct ks_rules *rules;
    const struct ks_template *template;
    GString *text;
    struct ks_error err;
};

static bool render(void *context, int64_t index)
{
    struct listing *listing = context;
    struct ks_value values[KS_MAX_PARAMETERS];

    ks_space_values(listing->rules->space, index, values);
    if (ks_template_render(listing->template, (struct ks_variables){values}, listing->text,
                           &listing->err) == 0)
        return true;
    g_string_assign(listing->text, listing->err.text);
    return false;
}

/* The file's text for each instance of two layers, or the error's. */
static const char *list_file(const char *path, const char *upper)
{
    static const char lower[] = "name: ignored\nparameters: {a: [1, 2, 3]}\nlet: {b: a * ten}\n";
    g_autoptr(ks_doc) doc = ks_doc_create();
    g_autoptr(GString) text = g_string_new(NULL);
    const struct ks_node *layers[] = {ks_doc_parse(doc, "lower", lower, strlen(lower), NULL),
                                      ks_doc_parse(doc, "upper", upper, strlen(upper), NULL), NULL};
    struct listing listing = {.text = text};
    g_autoptr(ks_rules) rules =
        ks_rules_open(layers, (struct ks_setting[]){{"ten", ks_value_int(10)}, {0}}, &listing.err);

    listing.rules = rules;
    if (rules)
        listing.template =
            ks_template_read(rules->scope, ks_doc_scalar(doc, layers[0], path), &listing.err);
    if (!rules || !listing.template ||
        ks_space_walk_any(rules->space, render, &listing, &listing.err) < 0)
        return test_format("%s", listing.err.text);
    return test_format("%s", text->str);
}

static const char *list(const char *template, const char *upper)
{
    return list_file(test_write(test_folder(), "t.in", template), upper);
}

static void templates_give_their_text(void **state)
{
    static const char *const rows[][2] = {
        {"", ""},
        {"${a}:${ b > 10 } ", "1:false 2:true 3:true "},
        {"{${'}'}${'${'}$", "{}${${}${${}${$"},
        {"${a +\n 1}\n", "2\n3\n4\n"},
        {"%if a == 1\nx\n  %elif a == 2\ny\n%else\nz\n%end", "x\ny\nz\n"},
        {"%if a > 1\n%if a > 2\n${b}\n%end\n-\n%end\n", "-\n30\n-\n"},
        {"%if a == 1\n%# ${nothing}\n%ending %if\n%end\n", "%ending %if\n"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        assert_string_equal(list(rows[i][0], "{}"), rows[i][1]);
}

static void faults_name_their_line(void **state)
{
    static const char *const rows[][2] = {
        {"\n${a", "t.in:2: a '${' is not closed"},
        {"${'}", "t.in:1: a '${' is not closed"},
        {"%if False\n${c}\n%end\n", "t.in:2: unknown name 'c'"},
        {"\n%if a\n", "t.in:2: this %if has no %end"},
        {"%if a\n%else\n%else\n%end\n", "t.in:1: this %if has no %end"},
        {"\n\n%end\n", "t.in:3: this line belongs to no %if"},
        {"\n${1 // (a - 2)}", "t.in:2: division by zero, in '1 // (a - 2)' with a=2"},
        {"%include t.in\n", "nests deeper than 64 levels"},
        {"%include gone\n", "t.in:1: cannot read"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        assert_contains(list(rows[i][0], "{}"), rows[i][1]);
}

static void a_template_includes_from_beside_itself(void **state)
{
    const char *folder = test_folder();

    test_write(folder, "in/part", "${b}");
    assert_string_equal(list_file(test_write(folder, "in/t", "%include part\n,"), "{}"),
                        "10,20,30,");
}

static void layers_replace_names_and_add_constraints(void **state)
{
    assert_string_equal(list("${a}${c}${b} ", "parameters: {c: [x, y], a: {min: 4, max: 6}}\n"
                                              "let: {b: -a}\nconstraints: a != 5\n"),
                        "4x-4 4y-4 6x-6 6y-6 ");
    assert_string_equal(list("${a}", "constraints: [a > ten]"), "");
    assert_contains(list("", "\nconstraints: [c]"), "upper:2: unknown name 'c'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(templates_give_their_text),
        cmocka_unit_test(faults_name_their_line),
        cmocka_unit_test(a_template_includes_from_beside_itself),
        cmocka_unit_test(layers_replace_names_and_add_constraints),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
