#include <math.h>
#include <string.h>

#include "proto/frame.h"
#include "proto/unpack.h"
#include "tests/proto/sample.h"
#include "tests/support/testing.h"
#include "util/hash.h"

#define BYTES(...)                                                           \
    {                                                                        \
        (const guint8[]){__VA_ARGS__}, sizeof((const guint8[]){__VA_ARGS__}) \
    }
#define FRAME(kind, ...) BYTES(KS_PROTOCOL_VERSION, 0x92, kind, __VA_ARGS__)

static struct ks_message *decode(GBytes *frame, size_t size)
{
    g_autofree void *exact = g_memdup2(g_bytes_get_data(frame, NULL), size);

    return ks_frame_decode(exact, size, NULL);
}

static void *send_through(enum ks_kind kind, const void *body, struct ks_message **message)
{
    g_autoptr(GBytes) frame = ks_frame_encode(kind, body);

    *message = decode(frame, g_bytes_get_size(frame));
    assert_non_null(*message);
    assert_int_equal((*message)->kind, kind);
    return (*message)->body;
}

static void every_kind_arrives_as_it_was_sent(void **state)
{
    for (guint32 seed = 0; seed < 200 * KS_KIND_COUNT; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GPtrArray) memory = g_ptr_array_new_with_free_func(g_free);
        g_autoptr(ks_message) message = NULL;
        const struct ks_layout *layout = ks_layouts[seed % KS_KIND_COUNT];
        const void *sent = sample_create(layout, random, memory);
        const char *field =
            sample_difference(layout, sent, send_through(seed % KS_KIND_COUNT, sent, &message));

        if (field)
            fail_msg("seed %u: %s differs in %s", seed, layout->name, field);
    }
}

/* The round trip knows only the fields that a layout lists. */
static void assert_covered(const struct ks_layout *layout)
{
    static const size_t sizes[] = {
        [KS_FIELD_INT] = 8,  [KS_FIELD_REAL] = 8,   [KS_FIELD_BOOL] = 1, [KS_FIELD_TEXT] = 8,
        [KS_FIELD_HASH] = 8, [KS_FIELD_BYTES] = 16, [KS_FIELD_LIST] = 16};
    size_t end = 0;

    for (size_t i = 0; i < layout->field_count; i++) {
        const struct ks_field *field = &layout->fields[i];

        if (field->offset != (field->type == KS_FIELD_BOOL ? end : (end + 7) / 8 * 8))
            fail_msg("%s leaves out a member before %s", layout->name, field->name);
        end = field->offset +
              (field->type == KS_FIELD_STRUCT ? field->layout->size : sizes[field->type]);
        if (field->layout)
            assert_covered(field->layout);
    }
    assert_int_equal((end + 7) / 8 * 8, layout->size);
}

static void layouts_list_every_member_of_their_structs(void **state)
{
    for (int kind = 0; kind < KS_KIND_COUNT; kind++)
        assert_covered(ks_layouts[kind]);
}

static void hash_layout(struct ks_hasher *hasher, const struct ks_layout *layout)
{
    for (size_t i = 0; i < layout->field_count; i++) {
        ks_hasher_add_text(hasher,
                           test_format("%s %d", layout->fields[i].name, layout->fields[i].type));
        if (layout->fields[i].layout)
            hash_layout(hasher, layout->fields[i].layout);
    }
    ks_hasher_add_text(hasher, "");
}

/* Else a peer of another release would be called malformed. Raise both or neither. */
static void the_version_changes_with_the_messages(void **state)
{
    struct ks_hasher hasher;

    ks_hasher_init(&hasher);
    for (int kind = 0; kind < KS_KIND_COUNT; kind++)
        hash_layout(&hasher, ks_layouts[kind]);
    assert_string_equal(test_format("%d %s", KS_PROTOCOL_VERSION, ks_hasher_finish(&hasher).hex),
                        "2 fab7c7493ca4f090909f5a9d88fe95ed4810a3af");
}

static void a_frame_has_the_documented_bytes(void **state)
{
    const guint8 expected[] = {2, 0x92, 8, 0x91, 0xcd, 0x01, 0x2c};
    g_autoptr(GBytes) frame = ks_frame_encode(KS_BEAT, &(struct ks_beat){300});

    assert_int_equal(g_bytes_get_size(frame), sizeof expected);
    assert_memory_equal(g_bytes_get_data(frame, NULL), expected, sizeof expected);
}

static void no_part_of_a_frame_is_a_message(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GPtrArray) memory = g_ptr_array_new_with_free_func(g_free);

    for (int kind = 0; kind < KS_KIND_COUNT; kind++) {
        g_autoptr(GBytes) frame =
            ks_frame_encode(kind, sample_create(ks_layouts[kind], random, memory));

        for (size_t size = 0; size < g_bytes_get_size(frame); size++)
            assert_null(decode(frame, size));
    }
}

static void odd_values_arrive_in_a_form_that_is_safe_to_use(void **state)
{
    g_autoptr(ks_message) first = NULL;
    g_autoptr(ks_message) second = NULL;
    const struct ks_built *built = send_through(
        KS_BUILT,
        &(struct ks_built){INT64_MIN, INT64_MAX, .log = "caf\xc3\xa9 \xff", .compile_s = NAN},
        &first);
    const struct ks_welcome *welcome =
        send_through(KS_WELCOME, &(struct ks_welcome){.lease_s = INFINITY}, &second);

    assert_true(built->plan == INT64_MIN && built->unit == INT64_MAX);
    assert_string_equal(built->cause, "");
    assert_string_equal(built->log, "caf\xc3\xa9 \xef\xbf\xbd");
    assert_true(built->compile_s == 0 && welcome->lease_s == 0);
}

static void malformed_frames_are_refused(void **state)
{
    const struct {
        const char *what;
        struct ks_bytes frame;
    } cases[] = {
        {"no version", BYTES(0x92, KS_BEAT, 0x91, 0)},
        {"a trailing byte", FRAME(KS_BEAT, 0x91, 0, 0)},
        {"an unknown kind", FRAME(KS_KIND_COUNT, 0x91, 0)},
        {"a negative kind", FRAME(0xff, 0x91, 0)},
        {"too few fields", FRAME(KS_BEAT, 0x90)},
        {"too many fields", FRAME(KS_BEAT, 0x92, 0, 0)},
        {"text for a number", FRAME(KS_BEAT, 0x91, 0xa1, '1')},
        {"a number over 63 bits", FRAME(KS_BEAT, 0x91, 0xcf, 0x80, 0, 0, 0, 0, 0, 0, 0)},
        {"a NaN", FRAME(KS_WELCOME, 0x92, 0xa0, 0xcb, 0x7f, 0xf8, 0, 0, 0, 0, 0, 0)},
        {"a path for a hash", FRAME(KS_WANT, 0x93, 0xa4, '.', '.', '/', 'x', 0, 0xc2)},
        {"a list of bare numbers", FRAME(KS_BUILD, 0x92, 0, 0x92, 1, 2)},
        {"the unused marker", FRAME(KS_BEAT, 0x91, 0xc1)},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct ks_error err = {0};

        if (ks_frame_decode(cases[i].frame.data, cases[i].frame.size, &err) || err.code != EPROTO)
            fail_msg("%s is not refused as malformed", cases[i].what);
    }
}

static void another_version_is_told_from_a_malformed_frame(void **state)
{
    struct ks_error err;

    assert_null(ks_frame_decode((guint8[]){99, 0xc1}, 2, &err));
    assert_int_equal(err.code, EPROTONOSUPPORT);
    assert_contains(err.text, "version 99");
}

/* Returns whether it unpacks. A refusal must have taken nothing from the zone. */
static bool unpacks(const void *data, size_t size)
{
    msgpack_zone *zone = msgpack_zone_new(64);
    const char *start = zone->chunk_list.ptr;
    msgpack_object object;
    bool unpacked = ks_unpack(data, size, zone, &object);

    assert_true(unpacked || zone->chunk_list.ptr == start);
    msgpack_zone_free(zone);
    return unpacked;
}

static void nothing_is_allocated_for_items_that_are_only_claimed(void **state)
{
    const struct ks_bytes claims[] = {
        BYTES(0xdd, 0x04, 0, 0, 0),       BYTES(0xdf, 0x04, 0, 0, 0),
        BYTES(0xdc, 0xff, 0xff, 0),       BYTES(0x91, 0xdb, 0xff, 0xff, 0xff, 0xff),
        BYTES(0x93, 0x93, 0x93, 0, 0, 0), BYTES(0x91, 0xc9, 0xff, 0xff, 0xff, 0xff, 0),
    };

    for (size_t i = 0; i < G_N_ELEMENTS(claims); i++)
        assert_false(unpacks(claims[i].data, claims[i].size));
}

static bool unpacks_zeros(guint32 count)
{
    g_autofree guint8 *data = g_malloc0(5 + (size_t)count);

    data[0] = 0xdd;
    memcpy(data + 1, &(guint32){GUINT32_TO_BE(count)}, 4);
    return unpacks(data, 5 + (size_t)count);
}

static void one_byte_objects_cannot_multiply_a_frame_in_memory(void **state)
{
    assert_true(unpacks_zeros(KS_MAX_OBJECTS - 1));
    assert_false(unpacks_zeros(KS_MAX_OBJECTS));
}

static void deep_nesting_is_refused(void **state)
{
    g_autofree char *frame = g_strnfill(100000, (char)0x91);

    frame[0] = KS_PROTOCOL_VERSION;
    assert_null(ks_frame_decode(frame, 100001, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_arrives_as_it_was_sent),
        cmocka_unit_test(layouts_list_every_member_of_their_structs),
        cmocka_unit_test(the_version_changes_with_the_messages),
        cmocka_unit_test(a_frame_has_the_documented_bytes),
        cmocka_unit_test(no_part_of_a_frame_is_a_message),
        cmocka_unit_test(odd_values_arrive_in_a_form_that_is_safe_to_use),
        cmocka_unit_test(malformed_frames_are_refused),
        cmocka_unit_test(another_version_is_told_from_a_malformed_frame),
        cmocka_unit_test(nothing_is_allocated_for_items_that_are_only_claimed),
        cmocka_unit_test(one_byte_objects_cannot_multiply_a_frame_in_memory),
        cmocka_unit_test(deep_nesting_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
