/* t1_arguments.c - Arguments and ReferenceArguments as a family's arguments and their checks. */
#include <glib/gstdio.h>
#include <string.h>

#include "generator/origin.h"
#include "generator/t1_private.h"
#include "generator/type.h"

/* T1 does not say how long a kernel's sums are, and instances may add in different orders. */
#define ASSUMED_SUM_LENGTH 4096
#define REFERENCE_ENTRY "ksweep_reference"

enum memory { SCALAR, VECTOR, LOCAL, SYMBOL };
enum fill { CONSTANT, RANDOM, GENERATOR, BINARY_RAW };

struct argument {
    const struct ks_node *node, *name, *reference;
    int memory;
    const struct ks_type *type;
    int64_t lanes; /* of `type` in one of T1's elements */
    const struct ks_node *size;
    bool is_writable, is_constant, is_zero;
    struct ks_node *made; /* NULL for local memory */
};

static int read_type(struct ks_t1 *t1, struct argument *argument)
{
    static const char *const names[] = {
        "bool",    "int8",    "uint8",    "int16",  "uint16",  "int32",  "uint32",
        "int64",   "uint64",  "half",     "half2",  "half4",   "half8",  "half16",
        "float",   "float2",  "float4",   "float8", "float16", "double", "double2",
        "double4", "double8", "double16", "custom", "int",     "uint",   NULL};
    int position = ks_t1_word(t1->doc, argument->node, "Type", names, -1, t1->err);

    if (position < 0)
        return -1;

    const char *name = names[position];
    size_t letters = strstr(name, "int") ? strlen(name) : strcspn(name, "1248");
    g_autofree char *base = g_strndup(name, letters);
    argument->lanes = name[letters] ? g_ascii_strtoll(name + letters, NULL, 10) : 1;
    argument->type = ks_type_find(base) ? ks_type_find(base) : ks_type_find("u8");
    if (strcmp(name, "custom") == 0) {
        const struct ks_node *size =
            ks_t1_require(argument->node, "TypeSize", "a custom type", t1->err);

        if (!size)
            return -1;
        if (!ks_node_integer(size, &argument->lanes) || argument->lanes < 1 ||
            argument->lanes > INT32_MAX)
            return ks_node_fail(size, t1->err, "TypeSize must be a number of bytes");
    }
    if (argument->memory == SCALAR && (argument->lanes > 1 || !argument->type->c_name))
        return ks_node_fail(ks_t1_get(argument->node, "Type"), t1->err,
                            "a scalar must be a bool, an integer, a float or a double, not %s",
                            name);
    return 0;
}

static int fill_type(struct ks_t1 *t1, const struct ks_node *node)
{
    static const char *const names[] = {"Constant",  "Random", "Generator", "BinaryRaw",
                                        "BinaryHDF", "Script", NULL};
    int fill = ks_t1_word(t1->doc, node, "FillType", names, CONSTANT, t1->err);

    if (fill <= BINARY_RAW)
        return fill;
    return ks_node_fail(ks_t1_get(node, "FillType"), t1->err,
                        "the FillType %s is not supported; write the values to a file and use "
                        "BinaryRaw",
                        names[fill]);
}

/* Kernel Tuner draws from the normal distribution, and KTT from 0 to FillValue. */
static const struct ks_node *random_fill(struct ks_t1 *t1, const struct argument *argument)
{
    const struct ks_node *at = argument->node, *most = ks_t1_get(at, "FillValue");
    struct ks_node *range = ks_doc_node(t1->doc, at, KS_NODE_MAP);

    if (t1->problem_size && !ks_type_is_integer(argument->type))
        return ks_t1_text(t1, at, "normal");
    ks_doc_put(t1->doc, range, "min", ks_t1_text(t1, at, "0"));
    ks_doc_put(t1->doc, range, "max", most ? most : ks_t1_text(t1, at, "1"));
    return range;
}

/* The values of any fill but a random one, from an argument's `node` or a reference's. */
static const struct ks_node *given_values(struct ks_t1 *t1, const struct ks_node *node, int fill)
{
    const struct ks_node *source = ks_t1_get(node, "FillValue");
    struct ks_node *map = ks_doc_node(t1->doc, node, KS_NODE_MAP);

    if (fill != CONSTANT && !(source = ks_t1_require(node, "DataSource", "this fill", t1->err)))
        return NULL;
    ks_doc_put(t1->doc, map, fill == BINARY_RAW ? "file" : "value",
               source ? source : ks_t1_text(t1, node, "0"));
    return map;
}

/* In elements of the family's type. */
static int read_size(struct ks_t1 *t1, struct argument *argument)
{
    const struct ks_node *node = argument->node, *size = ks_t1_get(node, "Size");
    const struct ks_node *file = ks_node_get(ks_node_get(argument->made, "fill"), "file");
    g_autofree char *path = file ? ks_origin_path(file) : NULL;
    GStatBuf status;

    if (!size && file) {
        /* A file that cannot be read is reported when it is bundled. */
        int64_t bytes = g_stat(path, &status) == 0 ? status.st_size : 0;

        argument->size =
            ks_t1_text(t1, file, "%" G_GINT64_FORMAT, MAX(bytes / argument->type->format.bytes, 1));
        return 0;
    }
    if (!size && argument->memory == SYMBOL)
        size = ks_t1_text(t1, node, "1");
    else if (!(size = ks_t1_require(node, "Size", "a vector", t1->err)))
        return -1;
    if (argument->memory != LOCAL)
        size = ks_t1_over_values(t1, size);
    argument->size = argument->lanes == 1 ? ks_t1_text(t1, size, "int(%s)", size->text)
                                          : ks_t1_text(t1, size, "int(%s) * %" G_GINT64_FORMAT,
                                                       size->text, argument->lanes);
    return 0;
}

/* A CUDA kernel has no parameter for it: it is part of the dynamic shared memory. */
static int read_local(struct ks_t1 *t1, struct argument *argument)
{
    const struct ks_node *before = ks_node_get(t1->launch, "shared");

    if (read_size(t1, argument) < 0)
        return -1;
    ks_doc_put(t1->doc, t1->launch, "shared",
               ks_t1_text(t1, argument->size, "(%s) + %s * %d", before ? before->text : "0",
                          argument->size->text, argument->type->format.bytes));
    return 0;
}

static int read_access(struct ks_t1 *t1, struct argument *argument)
{
    enum { READ_ONLY, WRITE_ONLY, READ_WRITE };
    static const char *const names[] = {"ReadOnly", "WriteOnly", "ReadWrite", NULL};
    const struct ks_node *node = argument->node, *kind = ks_t1_get(node, "MemType");
    const struct ks_node *output = ks_t1_get(node, "Output");
    int access = ks_t1_word(t1->doc, node, "AccessType", names, READ_WRITE, t1->err);

    if (access < 0)
        return -1;
    if (argument->memory != SYMBOL && (!kind || g_ascii_strcasecmp(kind->text, "Constant") != 0)) {
        argument->is_writable = access != READ_ONLY || (output && strchr("1tT", *output->text));
        return 0;
    }
    if (!ks_t1_require(node, "Name", "an argument in constant memory", t1->err))
        return -1;
    ks_doc_put(t1->doc, argument->made, "symbol", argument->name);
    if (argument->memory == SYMBOL)
        ks_doc_put(t1->doc, argument->made, "passed", ks_t1_text(t1, node, "false"));
    return 0;
}

static int read_buffer(struct ks_t1 *t1, struct argument *argument)
{
    const struct ks_node *values, *value = ks_t1_get(argument->node, "FillValue");
    int fill = fill_type(t1, argument->node);
    double real;

    if (fill < 0 || read_access(t1, argument) < 0)
        return -1;
    values = fill == RANDOM ? random_fill(t1, argument) : given_values(t1, argument->node, fill);
    if (!values)
        return -1;
    ks_doc_put(t1->doc, argument->made, "fill", values);
    argument->is_constant = fill == CONSTANT;
    argument->is_zero = fill == CONSTANT && (!value || (ks_node_real(value, &real) && real == 0));
    if (read_size(t1, argument) < 0)
        return -1;
    ks_doc_put(t1->doc, argument->made, "shape", argument->size);
    return 0;
}

static int read_argument(struct ks_t1 *t1, struct argument *argument, size_t position)
{
    static const char *const memories[] = {"Scalar", "Vector", "Local", "Symbol", NULL};
    const struct ks_node *node = argument->node;

    argument->name = ks_t1_get(node, "Name");
    argument->memory = ks_t1_word(t1->doc, node, "MemoryType", memories, -1, t1->err);
    if (argument->memory < 0 || read_type(t1, argument) < 0)
        return -1;
    if (argument->memory == LOCAL)
        return read_local(t1, argument);

    /* To T1 a name is any text. */
    char *name = argument->name ? ks_doc_keep(t1->doc, g_strdup(argument->name->text)) : "";
    g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
    argument->made = ks_doc_node(t1->doc, node, KS_NODE_MAP);
    ks_doc_put(t1->doc, argument->made, "name",
               *name && !g_ascii_isdigit(*name)
                   ? ks_doc_scalar(t1->doc, node, name)
                   : ks_t1_text(t1, node, "argument_%zu", position + 1));
    ks_doc_put(t1->doc, argument->made, "type", ks_t1_text(t1, node, "%s", argument->type->name));
    if (argument->memory != SCALAR)
        return read_buffer(t1, argument);

    const struct ks_node *value = ks_t1_require(node, "FillValue", "a scalar", t1->err);
    if (value)
        ks_doc_put(t1->doc, argument->made, "value", value);
    return value ? 0 : -1;
}

/* As in KTT, the last one given holds for all outputs. */
static int read_tolerance(struct ks_t1 *t1, const struct ks_node *reference)
{
    enum { SIDE_BY_SIDE, SUMMED, RELATIVE };
    static const char *const methods[] = {"SideBySideComparison", "AbsoluteDifference",
                                          "SideBySideRelativeComparison", NULL};
    const struct ks_node *threshold = ks_t1_get(reference, "ValidationThreshold");
    int method = ks_t1_word(t1->doc, reference, "ValidationMethod", methods, SIDE_BY_SIDE, t1->err);

    if (method < 0 || !threshold)
        return MIN(method, 0);

    struct ks_node *tolerance = ks_t1_child(t1, t1->family, "tolerance", KS_NODE_MAP);
    /* KTT's relative test passes any difference below this. */
    ks_doc_put(t1->doc, tolerance, "atol", ks_t1_text(t1, threshold, "1e-4"));
    ks_doc_put(t1->doc, tolerance, method == RELATIVE ? "rtol" : "atol", threshold);
    return 0;
}

static int read_reference(struct ks_t1 *t1, const struct ks_node *reference,
                          struct argument *arguments, size_t count)
{
    const struct ks_node *values,
        *name = ks_t1_require(reference, "TargetName", "a reference", t1->err);
    struct argument *target = NULL;
    int fill = name ? fill_type(t1, reference) : -1;

    if (fill < 0)
        return -1;
    for (struct argument *argument = arguments; argument < arguments + count; argument++)
        if (argument->memory == VECTOR && argument->name &&
            strcmp(argument->name->text, name->text) == 0)
            target = argument;
    if (!target)
        return ks_node_fail(name, t1->err, "no vector argument is named '%.200s'", name->text);
    if (fill == RANDOM)
        return ks_node_fail(reference, t1->err, "a reference cannot be Random");
    if (!(values = given_values(t1, reference, fill)))
        return -1;
    target->reference = reference;
    ks_doc_put(t1->doc, target->made, "expected", values);
    return read_tolerance(t1, reference);
}

/* Every output is `expected`, which leaves the reference nothing to do. */
static void add_empty_reference(struct ks_t1 *t1, const struct argument *arguments, size_t count)
{
    const struct ks_node *source = ks_node_get(t1->family, "source");
    const struct ks_node *file = ks_t1_text(t1, source, "%s.reference.cu", source->text);
    struct ks_node *reference = ks_t1_child(t1, t1->family, "reference", KS_NODE_MAP);
    struct ks_node *launch = ks_t1_child(t1, reference, "launch", KS_NODE_MAP);
    g_autoptr(GString) types = g_string_new(NULL);

    for (const struct argument *argument = arguments; argument < arguments + count; argument++)
        if (argument->memory <= VECTOR)
            g_string_append_printf(types, "%s%s", types->len ? ", " : "",
                                   argument->memory == VECTOR ? "void *" : argument->type->c_name);
    ks_node_add(t1->texts, file,
                ks_t1_text(t1, file, "__global__ void " REFERENCE_ENTRY "(%s) {}\n", types->str));
    ks_doc_put(t1->doc, reference, "source", file);
    ks_doc_put(t1->doc, reference, "entry", ks_t1_text(t1, file, REFERENCE_ENTRY));
    ks_doc_put(t1->doc, launch, "grid", ks_t1_text(t1, file, "1"));
    ks_doc_put(t1->doc, launch, "block", ks_t1_text(t1, file, "1"));
}

/* An output starts with its fill, since a kernel may add to it or write just a part. */
static int assign_roles(struct ks_t1 *t1, const struct ks_node *at, struct argument *arguments,
                        size_t count, bool has_references)
{
    g_autoptr(GString) sizes = g_string_new(NULL);
    g_autoptr(GString) output_sizes = g_string_new(NULL);

    for (struct argument *argument = arguments; argument < arguments + count; argument++) {
        bool is_output = has_references ? argument->reference != NULL : argument->is_writable;
        const char *role = is_output ? "inout" : argument->is_writable ? "scratch" : "in";

        if (!argument->made || argument->memory == SCALAR)
            continue;
        ks_doc_put(t1->doc, argument->made, "role", ks_t1_text(t1, argument->node, "%s", role));
        g_string_append_printf(sizes, "%s, ", argument->size->text);
        if (is_output)
            g_string_append_printf(output_sizes, "%s, ", argument->size->text);
    }
    if (!output_sizes->len)
        return ks_node_fail(at, t1->err,
                            "no vector among the 'Arguments' is WriteOnly or ReadWrite, so nothing "
                            "can be checked");
    ks_doc_put(t1->doc, t1->family, "sum_length",
               ks_t1_text(t1, at, "max(%d, max([%s]) / min([%s]))", ASSUMED_SUM_LENGTH, sizes->str,
                          output_sizes->str));
    return 0;
}

/* Instances agree on equal elements whichever they read, and on zeros whatever they compute. */
static void review_inputs(struct ks_t1 *t1, const struct ks_node *at, struct argument *arguments,
                          size_t count)
{
    const struct argument *end = arguments + count;
    bool are_constant = true, are_zero = true, has_drawn = false;

    for (const struct argument *argument = arguments; argument < end; argument++) {
        if (argument->made && argument->memory != SCALAR) {
            are_constant &= argument->is_constant;
            are_zero &= argument->is_zero;
        }
    }
    /* An integer may be an index, for which other values are not safe. */
    for (const struct argument *argument = arguments; argument < end && are_zero; argument++) {
        if (argument->is_zero && !argument->is_writable && !ks_type_is_integer(argument->type)) {
            ks_doc_put(t1->doc, argument->made, "fill", ks_t1_text(t1, argument->node, "normal"));
            has_drawn = true;
        }
    }
    if (are_constant)
        g_ptr_array_add(
            t1->notes,
            (void *)ks_t1_text(t1, at, "%s:%d: %s", at->file, at->line,
                               has_drawn ? "every vector is zero, which would let any instance "
                                           "pass, so the floating-point inputs are drawn at random"
                                         : "every vector is constant, so an instance that reads "
                                           "the wrong elements can pass; make an input Random")
                ->text);
}

int ks_t1_read_arguments(struct ks_t1 *t1)
{
    const struct ks_node *list = ks_t1_list(t1->doc, t1->kernel, "Arguments");
    const struct ks_node *references = ks_t1_list(t1->doc, t1->kernel, "ReferenceArguments");
    struct ks_node *made = ks_t1_child(t1, t1->family, "arguments", KS_NODE_LIST);
    g_autofree struct argument *arguments = g_new0(struct argument, list->count + 1);

    made->line = list->line;
    for (size_t i = 0; i < list->count; i++) {
        arguments[i].node = list->items[i];
        if (read_argument(t1, &arguments[i], i) < 0)
            return -1;
        if (arguments[i].made)
            ks_node_add(made, NULL, arguments[i].made);
    }
    for (size_t i = 0; i < references->count; i++)
        if (read_reference(t1, references->items[i], arguments, list->count) < 0)
            return -1;
    if (assign_roles(t1, list, arguments, list->count, references->count > 0) < 0)
        return -1;
    if (references->count)
        add_empty_reference(t1, arguments, list->count);
    else
        review_inputs(t1, list, arguments, list->count);
    return 0;
}
