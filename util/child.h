/* child.h - helper processes that run this same program in another role.
 *
 * A child exchanges frames with its parent over a private socket. It leads a process group of
 * its own, which dies with the parent however the parent ends. The parent's side runs on GLib's
 * default main context and never blocks on a child. */
#ifndef KS_CHILD_H
#define KS_CHILD_H
#include <glib.h>
#include <stdbool.h>

#include "util/error.h"

struct ks_child;

/* Either callback may destroy the child. Every frame that it sent comes before `on_exit`. */
struct ks_child_events {
    void (*on_frame)(void *owner, const void *data, size_t size);
    void (*on_exit)(void *owner, int wait_status);
};

struct ks_child_options {
    const char *role;   /* the child's argv[1] */
    bool shares_output; /* it writes to our standard error; otherwise see ks_child_output */
    int shared_fd;      /* if above 0, the child finds it as KS_PARENT_SHARED_FD */
};

struct ks_child *ks_child_spawn(const struct ks_child_options *options,
                                const struct ks_child_events *events, void *owner,
                                struct ks_error *err);

/* Kill the child's group and forget it, with no more callbacks. Accepts NULL. */
void ks_child_destroy(struct ks_child *child);

/* Kill the child's group and block until the child has gone, so that its CPU time counts as ours.
 * It may then only be destroyed. Not for a child that a driver can hold up. */
void ks_child_wait(struct ks_child *child);

/* Queue a frame. A child that has died shows as `on_exit`, not as a failure here. */
void ks_child_send(struct ks_child *child, GBytes *frame);

/* SIGKILL goes to the child's whole group, any other signal to the child alone. */
void ks_child_signal(struct ks_child *child, int signal_number);

/* The end of what the child has printed since the last call, as valid UTF-8, for g_free. */
char *ks_child_output(struct ks_child *child);

/* "was killed by signal 11 (Segmentation fault)" or "exited with status 3", for g_free. */
char *ks_child_describe_exit(int wait_status);

/* The child's side. */

#define KS_PARENT_SHARED_FD 4

/* Call first. From then on SIGTERM, or the parent's death, kills the caller's whole group, unless
 * the caller installs a SIGTERM handler of its own. */
void ks_parent_attach(const char *process_name);

/* Wait for the next frame. Returns NULL once the parent has gone. */
GBytes *ks_parent_receive(void);
void ks_parent_send(GBytes *frame);
#endif
