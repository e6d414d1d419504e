#include "tests/support/testing.h"

#include <string.h>

#include "util/doc.h"

/* The text as compact JSON, or its error. */
static const char *reread(const char *text, size_t size)
{
    g_autoptr(ks_doc) doc = ks_doc_create();
    g_autoptr(GString) json = g_string_new(NULL);
    struct ks_error err;
    const struct ks_node *root = ks_doc_parse(doc, "f.yaml", text, size, &err);

    if (!root) {
        assert_int_equal(err.code, EINVAL);
        return test_format("%s", err.text);
    }
    ks_node_append_json(json, root);
    return test_format("%s", json->str);
}

static void every_way_of_writing_gives_its_tree(void **state)
{
    static const char *const rows[][2] = {
        {"", "null"},
        {"# nothing\n", "null"},
        {"a: 1\nb: [x, 'y z', 0.5, true]\nc:\n",
         "{\"a\":1,\"b\":[\"x\",\"y z\",0.5,true],\"c\":null}"},
        {"\ufeffa: 1\r\nb: 2\r\n", "{\"a\":1,\"b\":2}"},
        {"{\n\t\"a\":\t[\n\t\t1,\n\t\t\"2\"\n\t]\n}\n", "{\"a\":[1,2]}"},
        {"[\"\\ud83d\\uDE00\", \"\\\\ud83d\\\\ude00\"]", "[\"\U0001F600\",\"\\\\ud83d\\\\ude00\"]"},
        {"a: \\ud83d\\ude00", "{\"a\":\"\\\\ud83d\\\\ude00\"}"},
        {"---\na: 1\n---\n", "{\"a\":1}"},
        {"[9223372036854775807, 010, 1., 'null', ~]",
         "[9223372036854775807,\"010\",\"1.\",\"null\",null]"},
        {"a: &x [1]\nb: *x", "{\"a\":[1],\"b\":[1]}"},
        {"- &p {a: 1, b: 2}\n- {<<: *p, b: 3}", "[{\"a\":1,\"b\":2},{\"b\":3,\"a\":1}]"},
        {"<<: [{a: 1}, {a: 2, b: 2}]", "{\"a\":1,\"b\":2}"},
        {"[cdiv(m, 4), min(a,max(b, c)), 1]", "[\"cdiv(m, 4)\",\"min(a,max(b, c))\",1]"},
        {"{a: f(x, 4) + g(y, 4), b: f(z, 4)}", "{\"a\":\"f(x, 4) + g(y, 4)\",\"b\":\"f(z, 4)\"}"},
        {"\"q\\\"\\\\\\n\\u0085\u00e9\"", "\"q\\\"\\\\\\u000a\\u0085\u00e9\""},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        assert_string_equal(reread(rows[i][0], strlen(rows[i][0])), rows[i][1]);
        assert_string_equal(reread(rows[i][1], strlen(rows[i][1])), rows[i][1]);
    }
}

static void bad_text_is_blamed_at_its_line(void **state)
{
    static const char *const rows[][3] = {
        {"a: 1\nb: 2\na: 3\n", "f.yaml:3: ", "'a' is given twice, first on line 1"},
        {"a:\n\tb: 1\n", "f.yaml:2: ", "not tabs"},
        {"a: 1\nb:\u00a0x\nc: 3\n", "f.yaml:3: ", "no-break space"},
        {"```yaml\na: 1\n```\n", "f.yaml:1: ", "remove the ``` lines"},
        {"// note\n{\"a\": 1}\n", "f.yaml:2: ", "comments start with #"},
        {"// note\n{\n\"a\": 1}\n", "f.yaml:3: ", "comments start with #"},
        {"[\"\\ud83d\"]", "f.yaml:1: ", "invalid Unicode"},
        {"a: 1\nb: [x in ('p', 'q')]\n", "f.yaml:2: ", "quote a value"},
        {"a: [f(1, 2]\n", "f.yaml:1: ", "'(' is not closed"},
        {"a: 1\nb: caf\xe9 x\n", "f.yaml:2: ", "UTF-8"},
        {"a: \"x\\0y\"\n", "f.yaml:1: ", "NUL"},
        {"a: &x [*x]\n", "f.yaml:1: ", "no anchor that ends before it"},
        {"a: 1\n<<: 5\n", "f.yaml:2: ", "'<<' takes a map"},
        {"[1]: 2\n", "f.yaml:1: ", "a key must be a word"},
        {"a: 1\n---\nb: 2\n", "f.yaml:3: ", "a second document"},
        {"a: [1,\n  2\n", "f.yaml:3: ", "starts on line 1"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        const char *error = reread(rows[i][0], strlen(rows[i][0]));

        assert_contains(error, rows[i][1]);
        assert_contains(error, rows[i][2]);
    }
}

static void size_depth_and_aliases_have_limits(void **state)
{
    g_autofree char *brackets = g_strnfill(KS_DOC_MAX_BYTES + 1, '[');
    g_autoptr(GString) wide = g_string_new("- &a0 x\n");
    g_autoptr(GString) deep = g_string_new("- &a0 x\n");

    assert_contains(reread(brackets, KS_DOC_MAX_BYTES + 1), "larger than the limit");
    assert_contains(reread(brackets, KS_DOC_MAX_BYTES), "nests deeper");
    for (int i = 0; i < 100; i++) {
        g_string_append_printf(wide, "- &a%d [*a%d, *a%d, *a%d]\n", i + 1, i, i, i);
        g_string_append_printf(deep, "- &a%d [*a%d]\n", i + 1, i);
    }
    assert_contains(reread(wide->str, wide->len), "counting those of aliases");
    assert_contains(reread(deep->str, deep->len), "nests deeper");
}

static void scalars_are_what_they_look_like(void **state)
{
    static const struct {
        const char *text;
        bool is_integer, is_real;
        double number;
    } rows[] = {
        {"12", true, true, 12},
        {"-3", true, true, -3},
        {"1_000", true, true, 1000},
        {"0x10", true, true, 16},
        {"010", true, true, 10},
        {"1e6", false, true, 1e6},
        {".5", false, true, 0.5},
        {"1e999"},
        {"nan"},
        {"4k"},
        {""},
        {"_1"},
        {"9223372036854775808", false, true, 0x1p63},
    };
    int64_t integer;
    double real;
    bool truth;

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        const struct ks_node node = {KS_NODE_SCALAR, .text = rows[i].text};

        assert_int_equal(ks_node_integer(&node, &integer), rows[i].is_integer);
        assert_int_equal(ks_node_real(&node, &real), rows[i].is_real);
        assert_true(!rows[i].is_integer || integer == (int64_t)rows[i].number);
        assert_true(!rows[i].is_real || real == rows[i].number);
        assert_false(ks_node_bool(&node, &truth));
    }
    assert_true(ks_node_bool(&(struct ks_node){.text = "True"}, &truth) && truth);
    assert_true(ks_node_bool(&(struct ks_node){.text = "false"}, &truth) && !truth);
}

static void words_match_in_any_case_and_slips_get_a_hint(void **state)
{
    g_autoptr(ks_doc) doc = ks_doc_create();
    struct ks_error err;
    const char *path = test_write(test_folder(), "d.yaml", "\n{source: 1, ab: 2, AB: 3}");
    const struct ks_node *map = ks_doc_read(doc, path, &err);

    assert_int_equal(ks_node_find(map, "SOURCE"), 0);
    assert_int_equal(ks_node_find(map, "AB"), 2);
    assert_int_equal(ks_node_find(map, "Ab"), -1);
    assert_null(ks_node_get(map, "SOURCE"));
    ks_node_error_unknown(map, "key", "soucre", map, &err);
    assert_string_equal(err.text,
                        test_format("%s:2: unknown key 'soucre'; did you mean 'source'?", path));
    ks_node_error_unknown(map, "key", "other", map, &err);
    assert_contains(err.text, "known: source, ab, AB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_of_writing_gives_its_tree),
        cmocka_unit_test(bad_text_is_blamed_at_its_line),
        cmocka_unit_test(size_depth_and_aliases_have_limits),
        cmocka_unit_test(scalars_are_what_they_look_like),
        cmocka_unit_test(words_match_in_any_case_and_slips_get_a_hint),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
