#include "worker/compile/module.h"

#include <elf.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "proto/unpack.h"

#define AMD_NOTE_OWNER "AMDGPU"
#define AMD_NOTE_TYPE 32
#define REGISTER_BYTES 4

/* Empty if it does not lie within `whole`. */
static struct ks_bytes slice(struct ks_bytes whole, uint64_t offset, uint64_t size)
{
    if (!size || offset > whole.size || size > whole.size - offset)
        return (struct ks_bytes){0};
    return (struct ks_bytes){(const char *)whole.data + offset, size};
}

static bool copy_out(struct ks_bytes whole, uint64_t offset, void *item, size_t size)
{
    struct ks_bytes part = slice(whole, offset, size);

    if (part.data)
        memcpy(item, part.data, size);
    return part.data != NULL;
}

static bool read_section(struct ks_bytes elf, size_t index, Elf64_Shdr *section)
{
    Elf64_Ehdr header;

    return copy_out(elf, 0, &header, sizeof header) &&
           memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_ident[EI_CLASS] == ELFCLASS64 &&
           index < header.e_shnum && header.e_shoff <= elf.size &&
           copy_out(elf, header.e_shoff + index * sizeof *section, section, sizeof *section);
}

static struct ks_bytes content(struct ks_bytes elf, const Elf64_Shdr *section)
{
    return slice(elf, section->sh_offset, section->sh_size);
}

/* "ns::scale" for _ZN2ns5scaleEPf: the name without template arguments or parameters. */
static char *source_name(const char *symbol)
{
    if (!g_str_has_prefix(symbol, "_Z"))
        return g_strdup(symbol);
    GString *name = g_string_new(NULL);
    bool is_nested = symbol[2] == 'N';
    const char *at = symbol + 2 + is_nested;
    do {
        char *end;

        at += *at == 'L';
        size_t length = g_ascii_isdigit(*at) ? strtoul(at, &end, 10) : 0;
        if (!length || length > strlen(end))
            break;
        g_string_append_printf(name, "%s%.*s", name->len ? "::" : "", (int)length, end);
        at = end + length;
    } while (is_nested);
    return g_string_free(name, FALSE);
}

/* 2 for the very name, 1 for that name in some namespace, and otherwise 0. */
static int likeness(const char *symbol, const char *entry)
{
    g_autofree char *name = source_name(symbol);
    g_autofree char *nested = g_strdup_printf("::%.*s", (int)strcspn(entry, "<"), entry);

    return g_str_equal(name, nested + 2) ? 2 : g_str_has_suffix(name, nested);
}

struct search {
    const char *entry, *symbol;
    int likeness;
    bool is_ambiguous;
};

static void search_table(struct ks_bytes symbols, struct ks_bytes names, struct search *search)
{
    Elf64_Sym symbol;

    for (size_t at = 0; copy_out(symbols, at, &symbol, sizeof symbol); at += sizeof symbol) {
        if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF ||
            symbol.st_name >= names.size)
            continue;
        const char *name = (const char *)names.data + symbol.st_name;
        int score =
            memchr(name, 0, names.size - symbol.st_name) ? likeness(name, search->entry) : 0;

        if (score > search->likeness)
            *search = (struct search){search->entry, name, score, false};
        else if (score && score == search->likeness && !g_str_equal(name, search->symbol))
            search->is_ambiguous = true;
    }
}

const char *ks_module_symbol(struct ks_bytes elf, const char *entry, struct ks_error *err)
{
    struct search search = {.entry = entry};
    Elf64_Shdr table, names;

    for (size_t i = 0; read_section(elf, i, &table); i++)
        if ((table.sh_type == SHT_SYMTAB || table.sh_type == SHT_DYNSYM) &&
            read_section(elf, table.sh_link, &names))
            search_table(content(elf, &table), content(elf, &names), &search);
    if (search.is_ambiguous)
        ks_error_set(err, EINVAL, "the module has several kernels called %s", entry);
    else if (!search.symbol)
        ks_error_set(err, EINVAL,
                     "the module has no kernel called %s; it must be __global__, and not static",
                     entry);
    return search.is_ambiguous ? NULL : search.symbol;
}

static struct ks_bytes find_amd_note(struct ks_bytes notes)
{
    Elf64_Nhdr note;

    for (uint64_t at = 0; copy_out(notes, at, &note, sizeof note);) {
        struct ks_bytes owner = slice(notes, at + sizeof note, note.n_namesz);

        at += sizeof note + (((uint64_t)note.n_namesz + 3) & ~3ULL);
        if (note.n_type == AMD_NOTE_TYPE && owner.size == sizeof AMD_NOTE_OWNER &&
            memcmp(owner.data, AMD_NOTE_OWNER, owner.size) == 0)
            return slice(notes, at, note.n_descsz);
        at += ((uint64_t)note.n_descsz + 3) & ~3ULL;
    }
    return (struct ks_bytes){0};
}

static bool is_text(msgpack_object object, const char *text)
{
    return object.type == MSGPACK_OBJECT_STR && object.via.str.size == strlen(text) &&
           memcmp(object.via.str.ptr, text, object.via.str.size) == 0;
}

static msgpack_object member(msgpack_object map, const char *key)
{
    for (size_t i = 0; map.type == MSGPACK_OBJECT_MAP && i < map.via.map.size; i++)
        if (is_text(map.via.map.ptr[i].key, key))
            return map.via.map.ptr[i].val;
    return (msgpack_object){.type = MSGPACK_OBJECT_NIL};
}

static int64_t amount(msgpack_object kernel, const char *key, int64_t unit)
{
    msgpack_object value = member(kernel, key);

    if (value.type != MSGPACK_OBJECT_POSITIVE_INTEGER || value.via.u64 > INT32_MAX)
        return -1;
    return value.via.i64 * unit;
}

/* The most that any of the wanted kernels takes. */
struct tally {
    const char *name;
    bool is_part; /* of the wanted names, and not the whole */
    struct ks_resources most;
};

static void count_kernel(struct tally *tally, const char *name, struct ks_resources resources)
{
    if (tally->is_part ? !strstr(name, tally->name) : !g_str_equal(name, tally->name))
        return;
    tally->most.registers = MAX(tally->most.registers, resources.registers);
    tally->most.shared_bytes = MAX(tally->most.shared_bytes, resources.shared_bytes);
    tally->most.spill_bytes = MAX(tally->most.spill_bytes, resources.spill_bytes);
}

static void read_amd_note(struct ks_bytes note, struct tally *tally)
{
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    msgpack_object root, kernels = {.type = MSGPACK_OBJECT_NIL};

    if (zone && ks_unpack(note.data, note.size, zone, &root))
        kernels = member(root, "amdhsa.kernels");
    for (size_t i = 0; kernels.type == MSGPACK_OBJECT_ARRAY && i < kernels.via.array.size; i++) {
        msgpack_object kernel = kernels.via.array.ptr[i];
        msgpack_object name = member(kernel, ".name");

        if (name.type != MSGPACK_OBJECT_STR)
            continue;
        g_autofree char *text = g_strndup(name.via.str.ptr, name.via.str.size);
        /* Scalar registers spill into vector registers, not into memory. */
        count_kernel(tally, text,
                     (struct ks_resources){
                         .registers = amount(kernel, ".vgpr_count", 1),
                         .shared_bytes = amount(kernel, ".group_segment_fixed_size", 1),
                         .spill_bytes = amount(kernel, ".vgpr_spill_count", REGISTER_BYTES)});
    }
    msgpack_zone_free(zone);
}

static void read_amd_notes(struct ks_bytes elf, struct tally *tally)
{
    Elf64_Shdr section;

    for (size_t i = 0; read_section(elf, i, &section); i++) {
        if (section.sh_type != SHT_NOTE)
            continue;
        struct ks_bytes note = find_amd_note(content(elf, &section));
        if (note.data)
            read_amd_note(note, tally);
    }
}

/* The number before the first `label` in the text, or `otherwise`. */
static int64_t number_before(const char *text, const char *label, int64_t otherwise)
{
    const char *at = strstr(text, label);

    while (at && at > text && g_ascii_isdigit(at[-1]))
        at--;
    return at ? strtoll(at, NULL, 10) : otherwise;
}

/* A kernel's part of the report runs from its properties to the line of what it "Used". A device
 * function has properties too, but no such line. */
static void read_ptxas_report(const char *log, struct tally *tally)
{
    g_auto(GStrv) parts = g_strsplit(log, "Function properties for ", -1);

    for (size_t i = 1; parts[0] && parts[i]; i++) {
        const char *used = strstr(parts[i], ": Used ");

        if (!used)
            continue;
        g_autofree char *name = g_strndup(parts[i], strcspn(parts[i], "\n"));
        g_autofree char *report = g_strndup(parts[i], (size_t)(strchrnul(used, '\n') - parts[i]));
        count_kernel(
            tally, name,
            (struct ks_resources){.registers = number_before(report, " registers", -1),
                                  .shared_bytes = number_before(report, " bytes smem", 0),
                                  .spill_bytes = number_before(report, " bytes spill stores", -1)});
    }
}

struct ks_resources ks_module_resources(struct ks_bytes elf, const char *symbol, const char *log)
{
    struct tally tally = {symbol, false, {-1, -1, -1}};

    read_ptxas_report(log, &tally);
    read_amd_notes(elf, &tally);
    return tally.most;
}

struct ks_resources ks_library_resources(struct ks_bytes elf, const char *part, const char *log)
{
    struct tally tally = {part, true, {-1, -1, -1}};
    const char *end = (const char *)elf.data + elf.size;

    read_ptxas_report(log, &tally);
    /* An offload bundle that is not compressed holds its code objects as they are. */
    for (const char *at = elf.data; (at = memmem(at, (size_t)(end - at), ELFMAG, SELFMAG)); at++)
        read_amd_notes((struct ks_bytes){at, (size_t)(end - at)}, &tally);
    return tally.most;
}

int ks_module_inspect(struct ks_bytes elf, const struct ks_recipe *recipe, const char *log,
                      struct ks_artifact *artifact, struct ks_error *err)
{
    struct ks_resources *most = &artifact->resources;
    g_autoptr(GString) symbols = g_string_new(NULL);
    const char *entry = recipe->entry;

    for (size_t i = 0; entry; entry = recipe->later_entries[i++]) {
        const char *symbol = ks_module_symbol(elf, entry, err);

        if (!symbol)
            return -1;
        struct ks_resources own = ks_module_resources(elf, symbol, log);
        most->registers = MAX(most->registers, own.registers);
        most->spill_bytes = MAX(most->spill_bytes, own.spill_bytes);
        if (!i)
            most->shared_bytes = own.shared_bytes;
        g_string_append_printf(symbols, "%s%s", i ? " " : "", symbol);
    }
    artifact->symbol = ks_intern(symbols->str);
    return 0;
}
