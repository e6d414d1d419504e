/* press.h - editions of a store's page, each written by a child process at a low priority. */
#ifndef KS_PRESS_H
#define KS_PRESS_H
#include <stdbool.h>
#include <stdint.h>

#define KS_PRESS_ROLE "_page"
int ks_press_main(void);

struct ks_press;

struct ks_edition {
    int64_t number;      /* from 1; 0 before the first */
    int file;            /* it lasts until the next edition */
    const char *problem; /* why there is no file, or NULL */
    double begun_s, ended_s;
};

/* `on_edition` comes from the main context, whether or not the child succeeded. */
struct ks_press *ks_press_create(const char *folder, void (*on_edition)(void *owner), void *owner);
void ks_press_destroy(struct ks_press *press);

/* Begin the next edition. It must not be busy. */
void ks_press_begin(struct ks_press *press);
bool ks_press_is_busy(const struct ks_press *press);

const struct ks_edition *ks_press_latest(const struct ks_press *press);
#endif
