#include "witness/image.h"

#include "witness/data.h"

#include <gelf.h>
#include <string.h>

/* As patterns. These sections hold only what a linker derives from the others. */
static const char *const derived_sections[] = {
    ".init",   ".fini",   ".plt*", ".iplt", ".got.plt", ".eh_frame*", ".gcc_except_table*",
    ".sframe", ".interp", NULL};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

static Elf *open_elf(GMappedFile *file) {
    elf_version(EV_CURRENT);
    return file ? elf_memory(g_mapped_file_get_contents(file), g_mapped_file_get_length(file))
                : NULL;
}

bool hr_is_static_executable(const char *path) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    g_autoptr(Elf) elf = open_elf(file);
    GElf_Phdr segment;
    int count = 0;
    for (; gelf_getphdr(elf, count, &segment); count++) {
        if (segment.p_type == PT_INTERP) {
            return false;
        }
    }
    return count > 0;
}

static bool is_derived(const char *name) {
    const char *const *pattern = derived_sections;
    while (*pattern && !g_pattern_match_simple(*pattern, name)) {
        pattern++;
    }
    return *pattern != NULL;
}

static void read_symbols(hr_image *image, Elf *elf, Elf_Data *table, const GElf_Shdr *header) {
    bool is_dynamic = header->sh_type == SHT_DYNSYM;
    image->has_symbols |= !is_dynamic;
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(table, i, &symbol); i++) {
        const char *name =
            is_dynamic ? g_intern_string(elf_strptr(elf, header->sh_link, symbol.st_name)) : NULL;
        if (name) {
            g_hash_table_add(image->imports, (void *)name);
        }
        if (GELF_ST_TYPE(symbol.st_info) == STT_OBJECT && symbol.st_size) {
            hr_datum datum = {symbol.st_value, symbol.st_value + symbol.st_size, .name = name};
            g_array_append_val(image->data, datum);
        }
    }
}

static void read_relocations(hr_image *image, Elf *elf, Elf_Data *table, const GElf_Shdr *header) {
    Elf_Data *symbols = elf_getdata(elf_getscn(elf, header->sh_link), NULL);
    GElf_Rela entry;
    for (int i = 0; gelf_getrela(table, i, &entry); i++) {
        GElf_Sym symbol = {0};
        gelf_getsym(symbols, (int)GELF_R_SYM(entry.r_info), &symbol);
        uint64_t type = GELF_R_TYPE(entry.r_info);
        bool is_here = type == R_X86_64_RELATIVE ||
                       (symbol.st_value && (type == R_X86_64_64 || type == R_X86_64_GLOB_DAT));
        hr_pointer pointer = {entry.r_offset,
                              is_here ? symbol.st_value + (uint64_t)entry.r_addend : 0};
        g_array_append_val(image->pointers, pointer);
    }
}

static bool read_section(hr_image *image, Elf *elf, Elf_Scn *section, size_t names) {
    GElf_Shdr header;
    const char *name =
        gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
    if (!name || (!(header.sh_flags & SHF_ALLOC) && header.sh_type != SHT_SYMTAB)) {
        return name != NULL;
    }
    Elf_Data *contents = elf_getdata(section, NULL);
    hr_region region = {contents ? contents->d_buf : NULL, header.sh_addr,
                        header.sh_addr + header.sh_size};
    if (header.sh_flags & SHF_ALLOC) {
        image->fixed.start = MIN(image->fixed.start, region.start);
        image->fixed.end = MAX(image->fixed.end, region.end + 1);
    }
    if (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM) {
        read_symbols(image, elf, contents, &header);
    } else if (header.sh_type == SHT_RELA) {
        read_relocations(image, elf, contents, &header);
    } else if (header.sh_type != SHT_PROGBITS || !header.sh_size || is_derived(name)) {
        return true;
    } else if (header.sh_flags & SHF_EXECINSTR) {
        image->text = region;
        return region.bytes && g_str_equal(name, ".text");
    } else {
        g_array_append_val(image->regions, region);
        return region.bytes != NULL;
    }
    return true;
}

hr_image *hr_image_read(const char *path) {
    g_autoptr(hr_image) image = g_new(hr_image, 1);
    *image = (hr_image){g_mapped_file_new(path, FALSE, NULL),
                        .fixed.start = UINT64_MAX,
                        .regions = g_array_new(FALSE, FALSE, sizeof(hr_region)),
                        .data = g_array_new(FALSE, FALSE, sizeof(hr_datum)),
                        .pointers = g_array_new(FALSE, FALSE, sizeof(hr_pointer)),
                        .imports = g_hash_table_new(NULL, NULL)};
    g_autoptr(Elf) elf = open_elf(image->file);
    GElf_Ehdr header;
    size_t names = 0;
    if (!gelf_getehdr(elf, &header) || header.e_machine != EM_X86_64 ||
        elf_getshdrstrndx(elf, &names) != 0) {
        return NULL;
    }
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!read_section(image, elf, section, names)) {
            return NULL;
        }
    }
    image->fixed = header.e_type == ET_EXEC ? image->fixed : (hr_region){0};
    hr_image_cut_data(image);
    return g_steal_pointer(&image);
}

void hr_image_free(hr_image *image) {
    if (image) {
        g_clear_pointer(&image->file, g_mapped_file_unref);
        g_array_unref(image->regions);
        g_array_unref(image->data);
        g_array_unref(image->pointers);
        g_hash_table_unref(image->imports);
        g_free(image);
    }
}
