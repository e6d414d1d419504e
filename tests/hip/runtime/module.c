/* Code objects, and launches checked against their metadata. The reader is not ksweep's, whose
 * figures it is there to confirm; and like HIP's it is given no size, so it trusts the offsets. */
#include <elf.h>
#include <glib.h>
#include <msgpack.h>
#include <string.h>

#include "kernels/support/task.h"
#include "tests/hip/runtime/control.h"
#include "tests/hip/runtime/gpu.h"

enum {
    OS_ABI_HSA = 64,
    METADATA_NOTE = 32,
    PROCESSOR_MASK = 0xff,
    PROCESSOR_GFX942 = 0x4c,
    FEATURE_MASK = 0x3,
    XNACK_SHIFT = 8,
    SRAMECC_SHIFT = 10,
    FEATURE_OFF = 2,
    FEATURE_ON = 3,
};

struct module {
    int device;
    char *note;
    msgpack_unpacked metadata;
    const char *image;
    GHashTable *variables; /* the memory of those that were asked for, by name */
};

struct function {
    const struct module *module;
    msgpack_object metadata;
    const struct equivalent *equivalent;
};

static bool starts_with(msgpack_object object, const char *text)
{
    return object.type == MSGPACK_OBJECT_STR && object.via.str.size >= strlen(text) &&
           memcmp(object.via.str.ptr, text, strlen(text)) == 0;
}

static bool equals(msgpack_object object, const char *text)
{
    return starts_with(object, text) && object.via.str.size == strlen(text);
}

static msgpack_object field(msgpack_object map, const char *key)
{
    for (size_t i = 0; i < map.via.map.size; i++)
        if (equals(map.via.map.ptr[i].key, key))
            return map.via.map.ptr[i].val;
    g_error("the code object's metadata has no %s", key);
}

static const Elf64_Nhdr *find_metadata(const char *image)
{
    const Elf64_Ehdr *header = (const void *)image;
    const Elf64_Phdr *segments = (const void *)(image + header->e_phoff);

    for (const Elf64_Phdr *segment = segments; segment < segments + header->e_phnum; segment++) {
        for (size_t at = 0; segment->p_type == PT_NOTE && at < segment->p_filesz;) {
            const Elf64_Nhdr *note = (const void *)(image + segment->p_offset + at);

            if (note->n_type == METADATA_NOTE && g_str_equal((const char *)(note + 1), "AMDGPU"))
                return note;
            at += sizeof *note + ((note->n_namesz + 3) & ~3U) + ((note->n_descsz + 3) & ~3U);
        }
    }
    return NULL;
}

hipError_t hipModuleLoadData(hipModule_t *module, const void *image)
{
    const Elf64_Ehdr *header = image;

    if (memcmp(image, ELFMAG, SELFMAG) != 0 || header->e_machine != EM_AMDGPU ||
        header->e_ident[EI_OSABI] != OS_ABI_HSA || header->e_type != ET_DYN)
        return hipErrorInvalidImage;
    if ((header->e_flags & PROCESSOR_MASK) != PROCESSOR_GFX942 ||
        (header->e_flags >> XNACK_SHIFT & FEATURE_MASK) == FEATURE_ON ||
        (header->e_flags >> SRAMECC_SHIFT & FEATURE_MASK) == FEATURE_OFF)
        return hipErrorNoBinaryForGpu;
    const Elf64_Nhdr *note = find_metadata(image);
    if (!note)
        return hipErrorInvalidImage;

    *module = g_new0(struct module, 1);
    (*module)->device = gpu_current();
    (*module)->image = image;
    (*module)->variables = g_hash_table_new(g_str_hash, g_str_equal);
    (*module)->note = g_memdup2((const char *)(note + 1) + 8, note->n_descsz);
    return msgpack_unpack_next(&(*module)->metadata, (*module)->note, note->n_descsz, NULL) ==
                   MSGPACK_UNPACK_SUCCESS
               ? hipSuccess
               : hipErrorInvalidImage;
}

/* Keeps an equivalent from drifting away from its kernel. */
static void check_arguments(const struct function *function)
{
    msgpack_object_array arguments = field(function->metadata, ".args").via.array;
    g_autoptr(GString) sizes = g_string_new(NULL);

    for (size_t i = 0; i < arguments.size; i++) {
        uint64_t size = field(arguments.ptr[i], ".size").via.u64;

        if (!starts_with(field(arguments.ptr[i], ".value_kind"), "hidden_"))
            g_string_append_c(sizes, size == sizeof(struct ks_task) ? '*' : (char)('0' + size));
    }
    if (!g_str_equal(sizes->str, function->equivalent->argument_sizes))
        g_error("%s has arguments of sizes %s", function->equivalent->name, sizes->str);
}

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name)
{
    msgpack_object_array kernels = field(module->metadata.data, "amdhsa.kernels").via.array;

    for (size_t i = 0; i < kernels.size; i++) {
        if (!equals(field(kernels.ptr[i], ".name"), name))
            continue;
        struct function found = {module, kernels.ptr[i], gpu_equivalent(name)};
        if (!found.equivalent)
            g_error("the stand-in has no equivalent of %s", name);
        check_arguments(&found);
        *function = g_memdup2(&found, sizeof found);
        return hipSuccess;
    }
    return hipErrorNotFound;
}

static const Elf64_Sym *find_variable(const char *image, const char *name)
{
    const Elf64_Ehdr *header = (const void *)image;
    const Elf64_Shdr *sections = (const void *)(image + header->e_shoff);

    for (const Elf64_Shdr *table = sections; table < sections + header->e_shnum; table++) {
        const Elf64_Sym *symbols = (const void *)(image + table->sh_offset);

        for (size_t i = 0; table->sh_type == SHT_DYNSYM && i < table->sh_size / sizeof *symbols;
             i++)
            if (ELF64_ST_TYPE(symbols[i].st_info) == STT_OBJECT &&
                g_str_equal(image + sections[table->sh_link].sh_offset + symbols[i].st_name, name))
                return &symbols[i];
    }
    return NULL;
}

hipError_t hipModuleGetGlobal(void **address, size_t *bytes, hipModule_t module, const char *name)
{
    const Elf64_Sym *symbol = find_variable(module->image, name);

    if (!symbol)
        return hipErrorNotFound;
    *bytes = symbol->st_size;
    *address = g_hash_table_lookup(module->variables, name);
    if (!*address && hipMalloc(address, *bytes) == hipSuccess)
        g_hash_table_insert(module->variables, g_strdup(name), *address);
    return hipSuccess;
}

static const struct module *running;

const void *gpu_variable(const char *name)
{
    return g_hash_table_lookup(running->variables, name);
}

static uint64_t static_lds_bytes(const struct function *function)
{
    return field(function->metadata, ".group_segment_fixed_size").via.u64;
}

hipError_t hipFuncGetAttribute(int *value, hipFunction_attribute attribute, hipFunction_t function)
{
    if (attribute != HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)
        return hipErrorInvalidValue;
    *value = (int)static_lds_bytes(function);
    return hipSuccess;
}

static bool fits_in_32_bits(unsigned blocks, unsigned threads)
{
    return blocks && threads && (uint64_t)blocks * threads <= UINT32_MAX;
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y,
                                 unsigned grid_z, unsigned block_x, unsigned block_y,
                                 unsigned block_z, unsigned shared_bytes, hipStream_t stream,
                                 void **arguments, void **extra)
{
    double threads = (double)block_x * block_y * block_z;

    if (!fits_in_32_bits(grid_x, block_x) || !fits_in_32_bits(grid_y, block_y) ||
        !fits_in_32_bits(grid_z, block_z) || grid_y > 65536 || grid_z > 65536 || threads > 1024 ||
        shared_bytes > GPU_LDS_BYTES || !arguments || extra)
        return hipErrorInvalidValue;
    if (function->module->device != gpu_current())
        return hipErrorInvalidDevice;
    if (threads > (double)field(function->metadata, ".max_flat_workgroup_size").via.u64)
        return hipErrorLaunchFailure;
    if (!gpu_queue(stream))
        return hipErrorInvalidHandle;

    /* HIP checks only the dynamic part, and leaves the sum to the hardware. */
    if (static_lds_bytes(function) + shared_bytes > GPU_LDS_BYTES)
        g_error("the queue aborts: %s needs too much LDS", function->equivalent->name);

    control_note("runs %s", function->equivalent->name);
    if (g_str_has_suffix(function->equivalent->name, "_reference"))
        control_hold();
    if (control_take("fault"))
        gpu_fault(NULL);
    running = function->module;
    function->equivalent->run(arguments, grid_x * grid_y * grid_z, (unsigned)threads);
    return hipSuccess;
}
