/* The work of the public functions. */
#include <stdarg.h>
#include <stdio.h>

#include "workspace.h"

#define LEAST_ALIGNMENT 16

static _Thread_local char message[1024];

int fail(int status, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    return status;
}

const char *last_failure(void)
{
    return message;
}

static int check_buffers(const struct sweep *sweep, void *const *given)
{
    for (int i = 0; i < sweep->parameter_count; i++) {
        const struct parameter *parameter = &sweep->parameters[i];

        if (parameter->given < 0 || parameter->role == KS_SCALAR)
            continue;
        if (!given[parameter->given] || (uintptr_t)given[parameter->given] % LEAST_ALIGNMENT)
            return fail(KSWEEP_BAD_ARGUMENT, "%s is NULL, or not aligned to %d bytes",
                        parameter->name, LEAST_ALIGNMENT);
    }
    return KSWEEP_OK;
}

/* `refusal` gets what a library's entry returns. */
static int make_call(struct choice *choice, void *const *given, struct ksweep_workspace *workspace,
                     void *stream, int *refusal)
{
    struct call *call = &choice->call;
    void *addresses[KS_MAX_ARGUMENTS], *values[KS_MAX_ARGUMENTS];
    int status = workspace_prepare(choice, workspace, addresses, stream);
    library_entry *entry;

    for (int i = 0, passed = 0; !status && i < call->sweep->parameter_count; i++) {
        const struct parameter *parameter = &call->sweep->parameters[i];
        struct argument *argument = &call->arguments[i];

        if (parameter->given >= 0)
            addresses[i] = given[parameter->given];
        if (parameter->zeroed && argument->extent)
            status = device_zero(addresses[i], (size_t)argument->extent * parameter->format.bytes,
                                 stream);
        if (!parameter->is_withheld)
            values[passed++] = parameter->role != KS_SCALAR ? (void *)&addresses[i]
                               : parameter->given >= 0      ? addresses[i]
                                                            : &argument->scalar;
    }
    if (status)
        return status;
    if (!codes[call->variant->code].is_library)
        return device_launch(choice->device, call, addresses, values, stream);
    if (!(status = library_load(call->variant->code, &entry)))
        *refusal = entry(values, stream);
    return status;
}

static int run_best(struct choice *choice, void *const *given, struct ksweep_workspace *workspace,
                    void *stream)
{
    size_t room = workspace && workspace->memory ? workspace->bytes : 0;
    int status, refusal;

    do {
        refusal = 0;
        if ((status = choice_next(choice, "its entry refuses the shape")) ||
            (status = check_buffers(choice->call.sweep, given)))
            return status;
        if (workspace_need(&choice->call) > room)
            return fail(KSWEEP_BAD_ARGUMENT, "the workspace has %zu bytes, and %s needs %zu", room,
                        choice->call.variant->name, workspace_need(&choice->call));
        if ((status = make_call(choice, given, workspace, stream, &refusal)))
            return status;
    } while (refusal && !choice->is_swept);
    if (refusal)
        return fail(KSWEEP_FAILED, "the entry of %s returns %d", choice->call.variant->name,
                    refusal);
    choice_remember(choice);
    return KSWEEP_OK;
}

int run(const struct routine *routine, const value *dims, void *const *given,
        struct ksweep_workspace *workspace, void *stream)
{
    struct choice choice;
    int status = choice_begin(&choice, routine, dims);

    status = status ? status : run_best(&choice, given, workspace, stream);
    choice_clear(&choice);
    return status;
}

int describe(const struct routine *routine, const value *dims, size_t *workspace_bytes,
             const char **kernel)
{
    struct choice choice;
    int status = choice_begin(&choice, routine, dims);

    if (!status && !(status = choice_next(&choice, NULL))) {
        size_t most = workspace_need(&choice.call);

        choice_remember(&choice);
        if (kernel)
            *kernel = choice.call.variant->name;
        /* Only a call shows whether a library's entry refuses the shape, and leaves it to another.
         */
        if (workspace_bytes && !choice.is_swept && codes[choice.call.variant->code].is_library)
            while (!choice_next(&choice, NULL))
                most = most > workspace_need(&choice.call) ? most : workspace_need(&choice.call);
        if (workspace_bytes)
            *workspace_bytes = most;
    }
    choice_clear(&choice);
    return status;
}

int load_all(const struct routine *routine)
{
    const struct table *table = NULL;
    struct device *device;
    library_entry *entry;
    int status = table_find(routine, &device, &table);

    for (int i = 0; !status && i < table->variant_count; i++) {
        int code = table->variants[i].code;

        status =
            codes[code].is_library ? library_load(code, &entry) : device_load_module(device, code);
    }
    return status;
}
