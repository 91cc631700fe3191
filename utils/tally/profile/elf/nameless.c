/* Names for code with no symbol: entries of the PLT, and the functions of a stripped library. */
#include "elf_image.h"

#include "utils/common/heap.h"

#include <dwarf.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* An entry has "jmp *slot(%rip)", perhaps after an endbr64. */
static uint64_t x86_slot(const GElf_Shdr *section, const uint8_t *code, uint64_t offset)
{
    const uint64_t size = section->sh_entsize == 8 ? 8 : 16, start = offset - offset % size;
    int32_t distance;

    for (uint64_t at = start; at + 6 <= start + size && at + 6 <= section->sh_size; at++)
        if (code[at] == 0xff && code[at + 1] == 0x25) {
            memcpy(&distance, code + at + 2, sizeof distance);
            return section->sh_addr + at + 6 + (uint64_t)(int64_t)distance;
        }
    return 0;
}

/* An entry begins with "adrp x16, page" and "ldr x17, [x16, #offset]". */
static uint64_t arm64_slot(const GElf_Shdr *section, const uint8_t *code, uint64_t offset)
{
    uint32_t words[2];

    for (uint64_t at = offset - offset % 4; at + 20 > offset && at <= offset; at -= 4) {
        if (at + sizeof words > section->sh_size)
            continue;
        memcpy(words, code + at, sizeof words);
        if ((words[0] & 0x9f00001f) != 0x90000010 || (words[1] & 0xffc003ff) != 0xf9400211)
            continue;
        uint64_t pages = (words[0] >> 5 & 0x7ffff) << 2 | (words[0] >> 29 & 3);
        return (((section->sh_addr + at) >> 12) + (pages ^ 0x100000) - 0x100000) * 4096 +
               (uint64_t)(words[1] >> 10 & 0xfff) * 8;
    }
    return 0;
}

/* The place in the GOT through which the entry jumps, or 0. */
static uint64_t slot_at(Elf *elf, uint64_t address)
{
    GElf_Ehdr header;
    GElf_Shdr section;

    for (Elf_Scn *each = NULL; gelf_getehdr(elf, &header) && (each = elf_nextscn(elf, each));) {
        if (!gelf_getshdr(each, &section) || address - section.sh_addr >= section.sh_size ||
            !(section.sh_flags & SHF_EXECINSTR))
            continue;
        const char *name = elf_strptr(elf, header.e_shstrndx, section.sh_name);
        const Elf_Data *code =
            name && strncmp(name, ".plt", strlen(".plt")) == 0 ? elf_rawdata(each, NULL) : NULL;
        if (code && code->d_buf && code->d_size == section.sh_size &&
            (header.e_machine == EM_X86_64 || header.e_machine == EM_AARCH64))
            return (header.e_machine == EM_X86_64 ? x86_slot : arm64_slot)(
                &section, code->d_buf, address - section.sh_addr);
    }
    return 0;
}

/* A function that is chosen at load time has no symbol there, but the address of its chooser. */
static const char *target_of(const struct image_symbols *symbols, const GElf_Shdr *relocations,
                             const GElf_Rela *relocation)
{
    Elf_Scn *table = elf_getscn(symbols->elf, relocations->sh_link);
    GElf_Shdr section;
    GElf_Sym symbol;

    if (!GELF_R_SYM(relocation->r_info))
        return symbol_table_find(&symbols->functions,
                                 (uint64_t)relocation->r_addend + symbols->bias);
    return gelf_getshdr(table, &section) &&
                   gelf_getsym(elf_getdata(table, NULL), (int)GELF_R_SYM(relocation->r_info),
                               &symbol)
               ? elf_strptr(symbols->elf, section.sh_link, symbol.st_name)
               : NULL;
}

char *plt_name_at(const struct image_symbols *symbols, uint64_t address)
{
    const uint64_t slot = slot_at(symbols->elf, address - symbols->bias);
    const char *target = NULL;
    GElf_Shdr section;
    GElf_Rela relocation;

    for (Elf_Scn *each = NULL; slot && !target && (each = elf_nextscn(symbols->elf, each));) {
        Elf_Data *data = gelf_getshdr(each, &section) && section.sh_type == SHT_RELA
                             ? elf_getdata(each, NULL)
                             : NULL;
        for (int i = 0; data && !target && gelf_getrela(data, i, &relocation); i++)
            if (relocation.r_offset == slot)
                target = target_of(symbols, &section, &relocation);
    }
    char *plain = target ? readable_name(target) : NULL,
         *name = plain ? formatted("%s@plt", plain) : NULL;
    free(plain);
    return name;
}

/* .eh_frame_hdr has a sorted table of where each function begins, and where its rules are. */
static uint64_t function_start(Elf *elf, uint64_t address)
{
    enum { HEAD_SIZE = 12, ENTRY_SIZE = 8 };
    GElf_Phdr segment = {0};
    int32_t distance;

    for (int i = 0; segment.p_type != PT_GNU_EH_FRAME; i++)
        if (!gelf_getphdr(elf, i, &segment))
            return 0;
    size_t size;
    const uint8_t *file = (const uint8_t *)elf_rawfile(elf, &size);
    if (!file || segment.p_offset > size || segment.p_filesz > size - segment.p_offset ||
        segment.p_filesz < HEAD_SIZE)
        return 0;
    const uint8_t *head = file + segment.p_offset;
    if (head[0] != 1 || (head[1] & 7) != DW_EH_PE_udata4 || head[2] != DW_EH_PE_udata4 ||
        head[3] != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
        return 0;
    uint64_t start = 0;
    for (uint64_t below = 0, above = (segment.p_filesz - HEAD_SIZE) / ENTRY_SIZE; below < above;) {
        const uint64_t middle = below + (above - below) / 2;
        memcpy(&distance, head + HEAD_SIZE + middle * ENTRY_SIZE, sizeof distance);
        if (segment.p_vaddr + (uint64_t)(int64_t)distance > address) {
            above = middle;
        } else {
            start = segment.p_vaddr + (uint64_t)(int64_t)distance;
            below = middle + 1;
        }
    }
    return start;
}

char *table_name_at(const struct image *image, uint64_t address)
{
    const struct image_symbols *symbols = image->symbols;
    const char *name =
        strcmp(image->key.path, VDSO_IMAGE) == 0 ? "vdso" : basename(image->key.path);
    Dwarf_Addr bias;
    Dwarf_CFI *tables = dwfl_module_eh_cfi(symbols->module, &bias);
    Dwarf_Frame *frame;

    /* The address may lie after the end of the function before it. */
    if (!tables || dwarf_cfi_addrframe(tables, address - bias, &frame) != 0)
        return NULL;
    free(frame);
    uint64_t start = function_start(symbols->elf, address - symbols->bias);
    return start ? formatted("[%s+0x%" PRIx64 "]", name, start) : NULL;
}
