/* The readers of what a run leaves behind, and of addresses. */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "export/catalog.h"
#include "generator/fnmatch.h"
#include "live/loopback.h"
#include "proto/client.h"
#include "replay/recording.h"
#include "report/compare.h"
#include "report/report.h"
#include "report/status.h"
#include "store/merge.h"
#include "store/owner.h"
#include "tests/fuzz/targets.h"
#include "util/blobs.h"
#include "worker/compile/cache.h"

/* Kernel Tuner's caches, and T4 files. */
static bool record(const struct fuzz_input *input, struct ks_error *err)
{
    g_autoptr(ks_recording) recording = ks_recording_read(input->path, err);

    return recording != NULL;
}

static void compare_and_export(struct ks_store *store, FILE *out, struct ks_error *err)
{
    g_autoptr(ks_comparison) comparison =
        ks_compare((struct ks_store *[]){store, store}, (int64_t[]){0, 0}, 0.01, err);
    g_autoptr(ks_catalog) catalog =
        ks_catalog_read(store, &(struct ks_catalog_options){"tuned", 0, ~0U, 1}, err);

    if (comparison) {
        ks_comparison_write_text(comparison, out);
        ks_comparison_write_json(comparison, out);
    }
    if (catalog) {
        ks_catalog_write_json(catalog, out);
        ks_catalog_write_summary(catalog, out);
    }
}

/* The seeds have no seal, so damage reaches every reader. */
static bool store(const struct fuzz_input *input, struct ks_error *err)
{
    static const char *const formats[] = {"text", "json", "csv", "html"};
    g_autoptr(ks_store) snapshot = ks_store_snapshot(input->folder, err);
    bool accepts = true;

    if (!snapshot)
        return false;
    FILE *out = fopen("/dev/null", "we");
    for (size_t i = 0; accepts && i < G_N_ELEMENTS(formats); i++)
        accepts =
            ks_report_write(snapshot, &(struct ks_report_options){formats[i]}, out, NULL, err) == 0;
    ks_report_write(snapshot, &(struct ks_report_options){"t4"}, out, NULL, err);
    ks_report_status(snapshot, out, err);
    compare_and_export(snapshot, out, err);
    (void)fclose(out);
    ks_recording_destroy(ks_recording_read(input->folder, err));
    ks_store_close(ks_store_merge((const char *[]){input->folder, input->folder, NULL}, err));
    return accepts;
}

/* An owner whose file is replaced must notice. */
static void depose_owner(const struct fuzz_input *input, struct ks_error *err)
{
    struct ks_owner *owner = ks_owner_claim(input->folder, input->path, err);
    g_autofree char *path = fuzz_write(input->folder, KS_OWNER_FILE, input->bytes);

    g_assert(owner && ks_owner_check(owner, err) < 0 && err->code == EBUSY);
    ks_owner_release(owner);
    (void)remove(path);
}

/* With the checksum that the entry's reader wants in front. */
static void read_cache_entry(struct ks_bytes bytes)
{
    const struct ks_hash key = ks_hash_of("", 0);
    g_autofree char *path = ks_cache_path("units", key.hex);
    g_autoptr(GString) entry = g_string_new(ks_hash_of(bytes.data, bytes.size).hex);

    g_string_append_len(entry, bytes.data, (gssize)bytes.size);
    g_free(fuzz_write("/", path, (struct ks_bytes){entry->str, entry->len}));
    ks_message_destroy(ks_cache_get(key.hex, key.hex));
}

/* Key, address, owner and cache files, a filter, and the address of --http. Nothing connects. */
static bool setting(const struct fuzz_input *input, struct ks_error *err)
{
    union ks_address address;
    struct ks_key key;

    ks_fnmatch("fmha_fwd_d64_fp16_batch_b128x64x32", input->text);
    depose_owner(input, err);
    read_cache_entry(input->bytes);
    ks_loopback_is_named(input->text);
    if (ks_loopback_parse(input->text, &address, err) == 0) {
        g_autofree char *url = ks_loopback_url(&address);

        g_assert(g_str_has_prefix(url, "http://127.") || g_str_has_prefix(url, "http://[::1]:"));
        return true;
    }
    g_autofree char *endpoint = ks_client_locate(input->path, err);
    return endpoint || (chmod(input->path, 0600) == 0 && ks_key_load(input->path, &key, err) == 0);
}

const struct fuzz_target fuzz_state_targets[] = {
    {"record", record},
    {"store", store, "ksweep.db"},
    {"setting", setting},
    {NULL},
};
