#include "choice.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MEMORY_SLOTS 256
#define OTHER_TRUTH 1e6 /* as a distance: more than any sizes give */

static _Thread_local struct memory {
    uint64_t hash;
    int variant;
    bool is_swept;
} memories[MEMORY_SLOTS];

/* How many of arch, units and name, in that order, are as the table has them. */
static int likeness(const struct device *device, const struct model *tuned)
{
    if (!device_runs(device, tuned->arch))
        return 0;
    if (device->model.units && device->model.units != tuned->units)
        return 1;
    return 2 + !strcmp(device->model.name, tuned->name);
}

int table_find(const struct routine *routine, struct device **device, const struct table **table)
{
    int status = device_find(device), best = -1;

    if (status)
        return status;
    for (int i = 0; i < routine->table_count; i++) {
        int alike = likeness(*device, &routine->tables[i].model);

        if (alike > best) {
            best = alike;
            *table = &routine->tables[i];
        }
    }
    const struct model *found = &(*device)->model, *tuned = &(*table)->model;

    if (best == 0)
        return fail(KSWEEP_OTHER_DEVICE, "this device's arch is %s, but %s was tuned for %s",
                    found->arch, routine->name, tuned->arch);
    if (best == 1)
        return fail(KSWEEP_OTHER_DEVICE,
                    "this device's units are %" PRId64 ", but %s was tuned for %" PRId64,
                    found->units, routine->name, tuned->units);
    if (best == 2 && !KSWEEP_ANY_NAME)
        return fail(KSWEEP_OTHER_DEVICE,
                    "this device's name is '%s', but %s was tuned for '%s' (`make ANY_NAME=1` "
                    "allows that)",
                    found->name, routine->name, tuned->name);
    return KSWEEP_OK;
}

int choice_begin(struct choice *choice, const struct routine *routine, const value *dims)
{
    /* All but the call, which is large. */
    memset(choice, 0, offsetof(struct choice, call));
    choice->routine = routine;
    choice->dims = dims;
    choice->call.frame = (struct frame){0};

    int status = table_find(routine, &choice->device, &choice->table);
    choice->hash = mixed(0, (uintptr_t)choice->table);
    for (int i = 0; routine->kinds[i]; i++) {
        if (dims[i].kind == KIND_TEXT && !dims[i].text)
            return fail(KSWEEP_BAD_ARGUMENT, "%s is NULL", routine->dims[i]);
        for (const char *at = dims[i].kind == KIND_TEXT ? dims[i].text : ""; *at; at++)
            choice->hash = mixed(choice->hash, (uint64_t)*at);
        choice->hash =
            mixed(choice->hash, dims[i].kind == KIND_TEXT ? 0 : (uint64_t)dims[i].integer);
    }
    choice->hash |= UINT64_C(1) << 63; /* unlike an empty slot's */
    return status;
}

void choice_clear(struct choice *choice)
{
    frame_clear(&choice->call.frame);
    free(choice->distances);
}

static int refuse(const struct choice *choice, const char *why)
{
    char shape[256] = "";

    for (int i = 0; choice->routine->kinds[i]; i++) {
        size_t used = strlen(shape);
        value dim = choice->dims[i];

        if (dim.kind == KIND_TEXT)
            snprintf(shape + used, sizeof shape - used, " %s=%s", choice->routine->dims[i],
                     dim.text);
        else
            snprintf(shape + used, sizeof shape - used, " %s=%.15g", choice->routine->dims[i],
                     as_real(dim));
    }
    if (why)
        return fail(KSWEEP_NO_KERNEL, "%s has no kernel for%s: %s", choice->routine->name, shape,
                    why);
    return fail(KSWEEP_NO_KERNEL, "%s has no kernel for%s: for the nearest, %s, %s",
                choice->routine->name, shape, choice->nearest, choice->reason);
}

/* Squared, between the logarithms of the sizes. It is -1 for the same shape. */
static double distance_to(const struct choice *choice, const double *places, int entry)
{
    const char *kinds = choice->routine->kinds;
    const value *dims = choice->table->entries[entry].dims;
    const double *own = &choice->table->places[entry * strlen(kinds)];
    bool is_same = true;
    double distance = 0;

    for (int i = 0; kinds[i]; i++) {
        value dim = choice->dims[i];

        if (kinds[i] == 'w' ? !strcmp(dim.text, dims[i].text)
                            : dim.kind == dims[i].kind && dim.integer == dims[i].integer)
            continue;
        is_same = false;
        distance += kinds[i] == 'w'   ? INFINITY
                    : kinds[i] == 'b' ? OTHER_TRUTH
                                      : (places[i] - own[i]) * (places[i] - own[i]);
    }
    return is_same ? -1 : distance;
}

static int measure_distances(struct choice *choice)
{
    const struct table *table = choice->table;
    double places[strlen(choice->routine->kinds) + 1];

    choice->distances = malloc(((size_t)table->variant_count + 1) * sizeof(double));
    if (!choice->distances)
        return fail(KSWEEP_FAILED, "out of memory");
    for (int i = 0; i < table->variant_count; i++)
        choice->distances[i] = INFINITY;
    for (int i = 0; choice->routine->kinds[i]; i++)
        places[i] = is_number(choice->dims[i]) ? asinh(as_real(choice->dims[i])) : 0;
    for (int i = 0; i < table->entry_count; i++) {
        int variant = table->entries[i].variant;
        double distance = distance_to(choice, places, i);

        if (variant < 0 && distance < 0)
            return refuse(choice, "it was swept, and has no winner");
        if (variant >= 0 && distance < choice->distances[variant] &&
            (distance < 0 || !table->variants[variant].is_suspect))
            choice->distances[variant] = distance;
    }
    return KSWEEP_OK;
}

static void pass_over(struct choice *choice, const char *reason)
{
    if (choice->nearest)
        return;
    choice->nearest = choice->call.variant->name;
    choice->reason = reason;
}

static bool plan(struct choice *choice, int variant, bool is_swept)
{
    struct call *call = &choice->call;

    frame_clear(&call->frame);
    call->variant = &choice->table->variants[variant];
    call->sweep = call->variant->sweep;
    call->frame = (struct frame){choice->dims, call->variant->constants};
    call->launch_count = 0;
    call->sweep->plan(&call->frame, call);
    choice->is_swept = is_swept;
    if (call->frame.fault)
        pass_over(choice, call->frame.fault);
    return !call->frame.fault;
}

int choice_next(struct choice *choice, const char *reason)
{
    const struct memory *memory = &memories[choice->hash % MEMORY_SLOTS];

    if (choice->tries++)
        pass_over(choice, reason);
    else if (memory->hash == choice->hash && plan(choice, memory->variant, memory->is_swept))
        return KSWEEP_OK;
    int status = choice->distances ? KSWEEP_OK : measure_distances(choice);

    while (!status) {
        double *distances = choice->distances, least = INFINITY;
        int nearest = -1;

        for (int i = 0; i < choice->table->variant_count; i++)
            if (distances[i] < least)
                least = distances[nearest = i];
        if (nearest < 0)
            return refuse(choice, choice->nearest ? NULL
                                                  : "no shape with the same words has a winner "
                                                    "that was right on all shapes");
        distances[nearest] = INFINITY;
        if (plan(choice, nearest, least < 0))
            break;
    }
    return status;
}

void choice_remember(const struct choice *choice)
{
    memories[choice->hash % MEMORY_SLOTS] = (struct memory){
        choice->hash, (int)(choice->call.variant - choice->table->variants), choice->is_swept};
}
