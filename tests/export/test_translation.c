/* Expressions as C give what ksweep's own evaluator gives, faults included. */
#include <inttypes.h>
#include <math.h>

#include "export/text.h"
#include "export/translation.h"
#include "generator/argument.h"
#include "tests/export/shipping.h"

#define RANDOM_EXPRESSIONS 700
#define POINTS 60
#define DIMS (UINT64_C(3) << KS_SLOT_DIMS)
#define PICK(random, list) (list)[g_rand_int_range(random, 0, G_N_ELEMENTS(list))]

/* It prints each expression's value at each point, as `show` below does. */
static const char driver[] =
    "static void show(value v) {\n"
    "    if (v.kind == KIND_INTEGER) printf(\"%\" PRId64, v.integer);\n"
    "    if (v.kind == KIND_REAL) printf(\"%a\", isnan(v.real) ? NAN : v.real);\n"
    "    if (v.kind == KIND_TEXT) printf(\"'%s'\", v.text);\n"
    "    if (is_list(v)) putchar(v.kind == KIND_TUPLE ? '(' : '[');\n"
    "    for (int i = 0; i < v.count; i++) show(v.items[i]), putchar(',');\n"
    "}\n"
    "int main(void) {\n"
    "    for (size_t i = 0; i < sizeof all / sizeof *all; i++)\n"
    "        for (size_t at = 0; at < sizeof points / sizeof *points; at += 2) {\n"
    "            struct frame f = {&points[at], constants};\n"
    "            value v = all[i](&f);\n"
    "            if (f.fault) printf(\"fault\"); else show(v);\n"
    "            putchar('\\n');\n"
    "            frame_clear(&f);\n"
    "        }\n"
    "}\n";

static void show(GString *text, struct ks_value value)
{
    if (ks_value_is_integer(value))
        g_string_append_printf(text, "%" PRId64, value.integer);
    else if (value.kind == KS_VALUE_FLOAT)
        g_string_append_printf(text, "%a", isnan(value.real) ? NAN : value.real);
    else if (value.kind == KS_VALUE_STRING)
        g_string_append_printf(text, "'%s'", value.string);
    else
        g_string_append_c(text, value.list->is_tuple ? '(' : '[');
    for (size_t i = 0; value.kind == KS_VALUE_LIST && i < value.list->count; i++) {
        show(text, value.list->items[i]);
        g_string_append_c(text, ',');
    }
}

/* In a form, N stands for a number, L for a list and W for a word. */
static void invent(GRand *random, char sort, int depth, GString *text)
{
    static const char *const leaves[] = {
        "m", "n", "m",  "n",    "p",   "0",       "1",
        "2", "7", "64", "(-3)", "0.5", "(2**62)", "(1 // (p - 5))"};
    static const char *const numbers[] = {"(N + N)",
                                          "(N - N)",
                                          "(N * N)",
                                          "(N / N)",
                                          "(N // N)",
                                          "(N % N)",
                                          "(N // N)",
                                          "(N % N)",
                                          "(N ** N)",
                                          "(N << N)",
                                          "(N >> N)",
                                          "(N & N)",
                                          "(N | N)",
                                          "(N ^ N)",
                                          "(-N)",
                                          "(~N)",
                                          "(N < N)",
                                          "(N <= N < N)",
                                          "(N > N)",
                                          "(N >= N)",
                                          "(N == N)",
                                          "(N != N)",
                                          "(not N)",
                                          "(N and N)",
                                          "(N or N)",
                                          "(N if N else N)",
                                          "min(N, N)",
                                          "max(N, N, N)",
                                          "abs(N)",
                                          "int(N)",
                                          "float(N)",
                                          "round(N / 2)",
                                          "ceil(N)",
                                          "floor(N)",
                                          "sqrt(N)",
                                          "log2(N)",
                                          "gcd(N, N)",
                                          "cdiv(N, N)",
                                          "align(N, N)",
                                          "len(L)",
                                          "sum(L)",
                                          "max(L)",
                                          "L[N % 3 - 1]",
                                          "(N in L)",
                                          "(N not in L)",
                                          "(L == L)",
                                          "(L <= L)",
                                          "lookup([(N, N), (1, N)], N)",
                                          "lookup([(0, N)], N, N)",
                                          "(W == W)",
                                          "(W < W)",
                                          "(W in W)",
                                          "len(W)",
                                          "(N + L)"};
    static const char *const lists[] = {"[N, N]",
                                        "(N, N, N)",
                                        "[]",
                                        "range(N % 5)",
                                        "range(N % 9, -2, N % 4 - 3)",
                                        "list(L)",
                                        "(L + L)",
                                        "(L * (N % 3))",
                                        "(L if N else L)",
                                        "[x + N for x in L]",
                                        "[(x, y + m) for x in L if x > N for y in range(x % 3)]",
                                        "[[x] * 2 for x in (1, p)]"};
    static const char *const words[] = {"'a'", "('é?' if N else 'ab')", "(W + W)", "W[N % 2]",
                                        "str(p)"};
    const char *form = sort == 'L'   ? (depth > 0 ? PICK(random, lists) : "[m, 3]")
                       : sort == 'W' ? (depth > 0 ? PICK(random, words) : "'b'")
                       : depth > 0   ? PICK(random, numbers)
                                     : PICK(random, leaves);

    for (; *form; form++)
        if (strchr("NLW", *form))
            invent(random, *form, depth - g_rand_int_range(random, 1, 3), text);
        else
            g_string_append_c(text, *form);
}

struct names {
    struct ks_doc *doc;
    struct ks_scope *scope;
};

static const struct ks_node *scalar(struct names names, const char *text)
{
    return ks_doc_scalar(names.doc, &(struct ks_node){.file = "test", .line = 1}, text);
}

static const struct ks_expr *compile(struct names names, const char *text)
{
    struct ks_error err;
    const struct ks_expr *expr = ks_expr_compile(names.scope, scalar(names, text), &err);

    if (!expr)
        fail_msg("%s", err.text);
    return expr;
}

static int setup(void **state)
{
    struct names names = {ks_doc_create(), ks_scope_create()};

    *state = g_memdup2(&names, sizeof names);
    return ks_scope_define(names.scope, scalar(names, "m"),
                           (struct ks_binding){KS_BIND_INPUT, .slot = KS_SLOT_DIMS}, NULL) |
           ks_scope_define(names.scope, scalar(names, "n"),
                           (struct ks_binding){KS_BIND_INPUT, .slot = KS_SLOT_DIMS + 1}, NULL) |
           ks_scope_define(names.scope, scalar(names, "p"), (struct ks_binding){KS_BIND_PARAMETER},
                           NULL);
}

static int teardown(void **state)
{
    struct names *names = *state;

    ks_scope_destroy(names->scope);
    ks_doc_destroy(names->doc);
    g_free(names);
    return 0;
}

static struct ks_value invent_dim(GRand *random)
{
    static const int64_t edges[] = {0, 1, -1, 63, 64, 4096, INT64_MAX, INT64_MIN, (1LL << 53) + 1};
    static const double reals[] = {0.1, -2.5, 1e300};
    int sort = g_rand_int_range(random, 0, 10);

    return sort == 0  ? ks_value_float(PICK(random, reals))
           : sort < 4 ? ks_value_int(PICK(random, edges))
                      : ks_value_int(g_rand_int_range(random, -9, 40));
}

static char **run_as_c(const GPtrArray *exprs, struct ks_value (*points)[KS_SLOT_DIMS + 2],
                       const struct ks_value *parameter)
{
    g_autoptr(GString) code =
        g_string_new("#include <inttypes.h>\n#include <stdio.h>\n#include \"operators.c\"\n"
                     "#include \"functions.c\"\n");
    g_autoptr(ks_translation) translation = ks_translation_create(DIMS, "term", code);
    g_autoptr(GString) all = g_string_new("static value (*const all[])(struct frame *) = {");
    static const char script[] = "cc \"$@\" -lm " CHECKING_FLAGS;
    const char *folder = test_folder(), *program = test_format("%s/program", folder);

    for (guint i = 0; i < exprs->len; i++) {
        g_autoptr(GString) body = g_string_new(NULL);

        ks_translate(translation, exprs->pdata[i], body);
        g_string_append_printf(code, "static value e%u(struct frame *f) { return %s; }\n", i,
                               body->str);
        g_string_append_printf(all, "e%u, ", i);
    }
    assert_int_equal(ks_translation_check(translation, NULL), 0);
    g_string_append_printf(code, "%s};\nstatic const value *constants = ", all->str);
    ks_translation_constants(translation, (struct ks_variables){parameter}, code);
    g_string_append(code, ";\nstatic const value points[] = {");
    for (int i = 0; i < 2 * POINTS; i++) {
        ks_append_c_value(code, points[i / 2][KS_SLOT_DIMS + i % 2]);
        g_string_append_c(code, ',');
    }
    g_string_append_printf(code, "};\n%s", driver);
    assert_exits(test_start("sh", "-c", script, "sh", "-I", DISPATCH,
                            test_write(folder, "program.c", code->str), "-o", program),
                 0);
    return g_strsplit(test_out(assert_exits(test_start(program), 0)), "\n", -1);
}

static void random_expressions_agree_with_the_evaluator(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(8);
    g_autoptr(GPtrArray) exprs = g_ptr_array_new();
    g_autoptr(GString) text = g_string_new(NULL);
    struct ks_value points[POINTS][KS_SLOT_DIMS + 2], parameter = ks_value_int(5);
    int faults = 0;

    for (int i = 0; i < RANDOM_EXPRESSIONS; i++) {
        invent(random, "NNNNLW"[i % 6], 1 + i % 4, g_string_truncate(text, 0));
        g_ptr_array_add(exprs, (void *)compile(*(struct names *)*state, text->str));
    }
    for (int i = 0; i < 2 * POINTS; i++)
        points[i / 2][KS_SLOT_DIMS + i % 2] = invent_dim(random);
    g_auto(GStrv) lines = run_as_c(exprs, points, &parameter);

    assert_int_equal(g_strv_length(lines), RANDOM_EXPRESSIONS * POINTS + 1);
    for (int i = 0; i < RANDOM_EXPRESSIONS * POINTS; i++) {
        const struct ks_expr *expr = exprs->pdata[i / POINTS];
        const struct ks_value *point = points[i % POINTS];
        struct ks_value value;
        bool is_fault =
            ks_expr_eval(expr, (struct ks_variables){&parameter, point}, &value, NULL) < 0;

        g_string_assign(text, is_fault ? "fault" : "");
        if (!is_fault)
            show(text, value);
        faults += is_fault;
        if (!g_str_equal(lines[i], text->str))
            fail_msg("%s with m=%s, n=%s is %s, but in C %s", ks_expr_node(expr)->text,
                     ks_value_text(point[KS_SLOT_DIMS]), ks_value_text(point[KS_SLOT_DIMS + 1]),
                     text->str, lines[i]);
    }
    assert_in_range(faults, RANDOM_EXPRESSIONS * POINTS / 20, RANDOM_EXPRESSIONS * POINTS / 2);
}

static void a_string_made_of_a_size_is_refused(void **state)
{
    g_autoptr(GString) code = g_string_new(NULL);
    g_autoptr(ks_translation) translation = ks_translation_create(DIMS, "term", code);
    struct ks_error err;

    ks_translate(translation, compile(*(struct names *)*state, "len(str(m))"), code);
    assert_int_equal(ks_translation_check(translation, &err), -1);
    assert_contains(err.text, "cannot work out str() of a size, in 'len(str(m))'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_expressions_agree_with_the_evaluator),
        cmocka_unit_test(a_string_made_of_a_size_is_refused),
    };

    return cmocka_run_group_tests(tests, setup, teardown);
}
