/* A kernel was measured on scratch that was filled once and then kept from call to call, so it is
 * filled here only when the kernel or the shape changes. */
#include "workspace.h"

#include <stdlib.h>

#include "../support/element.h"

#define ALIGNMENT 256

/* States, beside the hashes of calls. A graph may change the memory at any time. */
enum { UNKNOWN, IN_A_GRAPH };

static size_t bytes_at(const struct call *call, int position)
{
    const struct parameter *parameter = &call->sweep->parameters[position];

    return parameter->role == KS_SCRATCH
               ? (size_t)call->arguments[position].extent * parameter->format.bytes
               : 0;
}

static uintptr_t aligned(uintptr_t bytes)
{
    return (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

size_t workspace_need(const struct call *call)
{
    size_t bytes = 0;

    for (int i = 0; i < call->sweep->parameter_count; i++)
        bytes += aligned(bytes_at(call, i));
    return bytes ? bytes + ALIGNMENT : 0;
}

static ks_bits element_at(struct call *call, const struct parameter *parameter, int64_t offset)
{
    call->frame.offset = offset;
    value number = parameter->fill(&call->frame);

    frame_clear(&call->frame);
    if (!is_number(number))
        number = fault(&call->frame, "it is no number");
    return ks_encode_element(parameter->format, as_real(number));
}

static int fill(struct call *call, int position, void *address, void *stream)
{
    const struct parameter *parameter = &call->sweep->parameters[position];
    size_t bytes = bytes_at(call, position);

    if (parameter->content)
        return device_upload(address, parameter->content, bytes, stream);
    if (!parameter->fill_varies && !element_at(call, parameter, 0) && !call->frame.fault)
        return device_zero(address, bytes, stream);
    void *elements = malloc(bytes);

    if (!elements)
        return fail(KSWEEP_FAILED, "out of memory");
    for (int64_t i = 0; i < call->arguments[position].extent; i++)
        ks_store(elements, parameter->format.bytes, i, element_at(call, parameter, i));
    int status = call->frame.fault ? fail(KSWEEP_NO_KERNEL, "cannot work out the fill of %s: %s",
                                          parameter->name, call->frame.fault)
                                   : device_upload(address, elements, bytes, stream);

    free(elements);
    return status;
}

int workspace_prepare(struct choice *choice, struct ksweep_workspace *workspace, void **addresses,
                      void *stream)
{
    struct call *call = &choice->call;
    bool is_used = workspace_need(call) > 0;
    uintptr_t next = is_used ? aligned((uintptr_t)workspace->memory) : 0;
    uint64_t state = mixed(mixed(choice->hash, (uintptr_t)call->variant), next) | 2;
    bool is_captured = is_used && device_is_capturing(stream);
    bool is_filled =
        !is_used || (workspace->state == state && (!is_captured || workspace->dedicated));
    int status = KSWEEP_OK;

    for (int i = 0; !status && i < call->sweep->parameter_count; i++) {
        const struct parameter *parameter = &call->sweep->parameters[i];

        if (parameter->role != KS_SCRATCH)
            continue;
        addresses[i] = (void *)next;
        next += aligned(bytes_at(call, i));
        if (!is_filled && bytes_at(call, i) && (parameter->fill || parameter->content))
            status = fill(call, i, addresses[i], stream);
    }
    if (!is_filled && workspace->state != IN_A_GRAPH)
        workspace->state = is_captured && !workspace->dedicated ? IN_A_GRAPH
                           : is_captured || status              ? UNKNOWN
                                                                : state;
    return status;
}
