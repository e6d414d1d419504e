/* Both ends share this process's cache, so a blob is removed before its last piece is taken. */
#include <string.h>
#include <unistd.h>

#include "proto/transfer.h"
#include "tests/support/testing.h"
#include "util/blobs.h"
#include "util/intern.h"

static GQueue mail;

static void post(void *unused, enum ks_kind kind, const void *body)
{
    g_queue_push_tail(&mail, ks_message_copy(ks_layouts[kind], body));
}

static const struct ks_sender peer = {post};

static const char *put_blob(size_t size, guint32 seed, gint32 values)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autofree guint8 *data = g_malloc(size);
    struct ks_error err;
    struct ks_hash hash;

    for (size_t i = 0; i < size; i++)
        data[i] = (guint8)g_rand_int_range(random, 0, values);
    assert_succeeds(ks_blob_put(data, size, &hash, &err), err);
    return ks_intern(hash.hex);
}

static const char *path_of(const char *blob)
{
    g_autofree char *path = ks_blob_path(blob);

    return ks_intern(path);
}

/* Answer the oldest request. Returns the chunk, or NULL if there is none. */
static struct ks_message *serve(void)
{
    g_autoptr(ks_message) want = g_queue_pop_head(&mail);
    guint before = mail.length;

    assert_non_null(want);
    ks_transfer_answer(peer, want->body);
    return mail.length > before ? g_queue_pop_tail(&mail) : NULL;
}

static struct ks_downloads *download(const char *blob)
{
    struct ks_downloads *downloads = ks_downloads_create(peer);

    ks_downloads_add(downloads, blob);
    return downloads;
}

static void blobs_of_any_size_arrive_whole(void **state)
{
    const size_t sizes[] = {1, KS_CHUNK_BYTES, KS_CHUNK_BYTES + 1, 3 * KS_CHUNK_BYTES - 1};

    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        const char *blob = put_blob(sizes[i], i, 256);
        struct ks_downloads *downloads = download(blob);

        for (size_t offset = 0; offset < sizes[i]; offset += KS_CHUNK_BYTES) {
            g_autoptr(ks_message) chunk = serve();
            bool is_last = offset + KS_CHUNK_BYTES >= sizes[i];

            if (is_last)
                assert_int_equal(unlink(path_of(blob)), 0);
            assert_int_equal(ks_downloads_take(downloads, chunk->body, NULL),
                             is_last ? KS_DOWNLOAD_DONE : KS_DOWNLOAD_GOES_ON);
            /* A repeated piece changes nothing. */
            assert_int_equal(ks_downloads_take(downloads, chunk->body, NULL), KS_DOWNLOAD_GOES_ON);
        }
        g_autoptr(GBytes) content = ks_blob_get(blob);
        assert_int_equal(g_bytes_get_size(content), sizes[i]);
        assert_int_equal(mail.length, 0);
        ks_downloads_destroy(downloads);
    }
}

static void pieces_are_compressed(void **state)
{
    ks_downloads_destroy(download(put_blob(KS_CHUNK_BYTES, 0, 2)));
    g_autoptr(ks_message) chunk = serve();

    assert_in_range(((struct ks_chunk *)chunk->body)->frame.size, 1, KS_CHUNK_BYTES / 2);
}

static void a_bounded_number_of_blobs_is_under_way_and_each_comes_once(void **state)
{
    struct ks_downloads *downloads = ks_downloads_create(peer);
    int done = 0;

    for (guint32 i = 0; i < 100; i++)
        ks_downloads_add(downloads, put_blob(100, i % 50, 256));
    while (mail.length) {
        assert_in_range(mail.length, 1, 16);
        g_autoptr(ks_message) chunk = serve();
        done += ks_downloads_take(downloads, chunk->body, NULL) == KS_DOWNLOAD_DONE;
    }
    assert_int_equal(done, 50);
    ks_downloads_destroy(downloads);
}

/* Returns whether the sender still has the blob after the receiver's complaint. */
static bool survives_loss(const char *blob, void (*spoil)(struct ks_chunk *chunk))
{
    struct ks_downloads *downloads = download(blob);
    g_autoptr(ks_message) chunk = serve();

    if (spoil)
        spoil(chunk->body);
    assert_int_equal(ks_downloads_take(downloads, chunk->body, NULL), KS_DOWNLOAD_LOST);
    assert_null(serve());
    ks_downloads_destroy(downloads);
    return ks_blob_exists(blob);
}

static void a_sender_drops_a_blob_that_is_damaged_on_its_disk(void **state)
{
    const char *blob = put_blob(1000, 7, 256);

    test_write("", path_of(blob), "damaged");
    assert_false(survives_loss(blob, NULL));
    assert_false(survives_loss(blob, NULL));
    test_write("", path_of(blob), "");
    assert_false(survives_loss(blob, NULL));
}

static void flip_a_bit(struct ks_chunk *chunk)
{
    ((guint8 *)chunk->frame.data)[chunk->frame.size / 2] ^= 1;
}

static void claim_too_much(struct ks_chunk *chunk)
{
    chunk->total = KS_BLOB_MAX_BYTES + 1;
}

static void claim_too_little(struct ks_chunk *chunk)
{
    chunk->total = 10;
}

static void a_bad_piece_loses_the_download_but_not_the_good_blob(void **state)
{
    const char *blob = put_blob(2 * KS_CHUNK_BYTES, 8, 256);

    assert_true(survives_loss(blob, flip_a_bit));
    assert_true(survives_loss(blob, claim_too_much));
    assert_true(survives_loss(blob, claim_too_little));
}

static void requests_without_sense_get_no_data(void **state)
{
    const struct ks_want wants[] = {{"", 0}, {put_blob(10, 9, 256), -1}};

    for (size_t i = 0; i < G_N_ELEMENTS(wants); i++) {
        post(NULL, KS_WANT, &wants[i]);
        g_autoptr(ks_message) chunk = serve();
        assert_int_equal(((struct ks_chunk *)chunk->body)->total, -1);
    }
    post(NULL, KS_WANT, &(struct ks_want){"", .is_complaint = true});
    assert_null(serve());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blobs_of_any_size_arrive_whole),
        cmocka_unit_test(pieces_are_compressed),
        cmocka_unit_test(a_bounded_number_of_blobs_is_under_way_and_each_comes_once),
        cmocka_unit_test(a_sender_drops_a_blob_that_is_damaged_on_its_disk),
        cmocka_unit_test(a_bad_piece_loses_the_download_but_not_the_good_blob),
        cmocka_unit_test(requests_without_sense_get_no_data),
    };

    test_root();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
