/* fixture.h - a store with one campaign, sweep and model, and writers in other processes. */
#ifndef KS_TEST_STORE_FIXTURE_H
#define KS_TEST_STORE_FIXTURE_H
#include <sys/types.h>

#include "store/store.h"
#include "tests/support/testing.h"

/* Each fails the test if the call fails. */
struct ks_store *open_store(const char *folder);
struct ks_store *open_snapshot(const char *folder);
void commit(struct ks_store *store);

extern const struct ks_model test_model;
extern const struct ks_pin test_pin;

/* Begin the usual campaign, and return the id of its ranking at `position`. */
int64_t add_ranking(struct ks_store *store, int64_t position);

/* Append an `ok` measurement, or with a `detail` a `wrong` one. */
int append(struct ks_store *store, int64_t ranking, int64_t instance, const char *detail,
           struct ks_error *err);

/* How many results the ranking has. They must be those of instances 0, 1, 2 and so on. */
int64_t count_results(struct ks_store *store, int64_t ranking);

/* The same for the first ranking, from a snapshot. */
int64_t count_stored(const char *folder);

/* Open a store, and commit `count` results to its first ranking. */
struct ks_store *open_with_results(const char *folder, int64_t count);

/* The names in a folder, sorted and joined by spaces; and a hash of those with their contents. */
const char *list_folder(const char *folder);
const char *hash_folder(const char *folder);

/* Run SQL on a closed store as another program would. Returns the first value, or the error. */
const char *run_sql(const char *folder, const char *sql);

struct child {
    pid_t pid;
    int fd;
};

/* Run `work` in a process that dies with this one. It waits to be killed if `work` returns. */
struct child start_child(void (*work)(const char *folder, int fd), const char *folder);
void send_number(int fd, int64_t number);
int64_t receive_number(const struct child *child);
void kill_child(const struct child *child);
#endif
