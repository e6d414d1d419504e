#include "worker/local.h"

#include <stdlib.h>
#include <string.h>

#include "proto/message.h"
#include "worker/worker.h"

/* The one frame to the child, which keeps the key out of its arguments and environment. */
struct orders {
    const char *endpoint;
    struct ks_bytes key;
    int64_t backends, jobs;
};

#define KS_THIS struct orders
static KS_LAYOUT(orders_layout, KS_FIELD(TEXT, endpoint), KS_FIELD(BYTES, key),
                 KS_FIELD(INT, backends), KS_FIELD(INT, jobs));
#undef KS_THIS

static void tell_parent(const char *text, bool failed)
{
    g_autoptr(GBytes) frame =
        ks_encode(KS_NOTICE, ks_layouts[KS_NOTICE], &(struct ks_note){text, failed});

    ks_parent_send(frame);
}

static void say_to_parent(const char *text)
{
    tell_parent(text, false);
}

int ks_local_worker_main(void)
{
    const struct ks_layout *layout = &orders_layout;
    struct ks_error err;

    ks_parent_attach("ksweep-worker");
    g_autoptr(GBytes) frame = ks_parent_receive();
    g_autoptr(ks_message) message =
        frame ? ks_decode(&layout, 1, g_bytes_get_data(frame, NULL), g_bytes_get_size(frame), NULL)
              : NULL;
    const struct orders *orders = message ? message->body : NULL;
    if (!orders || orders->key.size != sizeof(struct ks_key))
        return EXIT_FAILURE;

    struct ks_worker_options options = {.place = orders->endpoint,
                                        .name = g_get_host_name(),
                                        .backends = (unsigned)orders->backends,
                                        .jobs = (int)orders->jobs,
                                        .patience_s = KS_LOCAL_PATIENCE_S,
                                        .is_local = true,
                                        .say = say_to_parent};
    memcpy(&options.key, orders->key.data, sizeof options.key);
    if (ks_worker_run(&options, &err) == 0)
        return EXIT_SUCCESS;
    tell_parent(err.text, true);
    return EXIT_FAILURE;
}

struct ks_child *ks_local_worker_spawn(const struct ks_local_worker *worker,
                                       const struct ks_child_events *events, void *owner,
                                       struct ks_error *err)
{
    struct orders orders = {
        worker->endpoint, {worker->key, sizeof *worker->key}, worker->backends, worker->jobs};
    g_autoptr(GBytes) frame = ks_encode(0, &orders_layout, &orders);
    struct ks_child *child = ks_child_spawn(
        &(struct ks_child_options){.role = KS_LOCAL_WORKER_ROLE, .shares_output = true}, events,
        owner, err);

    if (child)
        ks_child_send(child, frame);
    return child;
}
