#include "x86/programs_loop.h"

#include "support/test.h"

#include <elf.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

int float_instructions(int operations, int shapes)
{
    int count = 0;

    for (int operation = 0; operation < OPERATIONS; operation++)
        for (int shape = 0; shape < SHAPES; shape++)
            if ((operations & 1 << operation) && (shapes & 1 << shape))
                count += 1 + operation + shape;
    return count;
}

int float_operations(int shapes)
{
    static const int lanes[SHAPES] = {1, 1, 4, 2, 8, 4};
    int count = 0;

    for (int shape = 0; shape < SHAPES; shape++)
        count += lanes[shape] * (float_instructions(EVERY, shapes & 1 << shape) +
                                 float_instructions(1 << FUSED, shapes & 1 << shape));
    return count;
}

#ifdef __x86_64__

#define PAGE 4096
#define MEMORY_SIZE (24 << 20)
#define TEXT_OF(number) #number
#define N(macro) " " TEXT_OF(macro) " "

/*
 * The emulator's caches and TLBs go by virtual addresses, and drop the least recently used line. So
 * a cycle through more lines of one set than it has ways misses every time.
 *
 *                 Ways   Addresses share a set if they differ by
 *     L1 cache      8    8 KiB
 *     L2 cache      8    512 KiB
 *     L3 cache     16    1 MiB
 *     Last TLB      8    1 MiB
 *
 * Each group of accesses begins at a line and a page of its own, which keeps the groups apart.
 * The code takes the rounds in rdi and the memory in rsi, and may be copied to any page.
 */
/* clang-format off */
__asm__(".pushsection .text\n"
        ".macro accesses loads, stores, first, stride\n"
        "    .set .Lplace, \\first\n"
        "    .rept \\loads\n mov .Lplace(%rsi), %rax\n .set .Lplace, .Lplace + \\stride\n .endr\n"
        "    .rept \\stores\n mov %rax, .Lplace(%rsi)\n .set .Lplace, .Lplace + \\stride\n .endr\n"
        ".endm\n"
        ".macro arithmetic shape, type, r, root_source\n"
        "    .rept 1 + \\shape\n vadd\\type %\\r\\()0, %\\r\\()0, %\\r\\()1\n .endr\n"
        "    .rept 2 + \\shape\n vsub\\type %\\r\\()0, %\\r\\()0, %\\r\\()1\n .endr\n"
        "    .rept 3 + \\shape\n vmul\\type %\\r\\()0, %\\r\\()0, %\\r\\()1\n .endr\n"
        "    .rept 4 + \\shape\n vdiv\\type %\\r\\()0, %\\r\\()0, %\\r\\()1\n .endr\n"
        "    .rept 5 + \\shape\n vsqrt\\type \\root_source, %\\r\\()1\n .endr\n"
        "    .rept 6 + \\shape\n vfmadd231\\type %\\r\\()0, %\\r\\()0, %\\r\\()1\n .endr\n"
        ".endm\n"

        ".p2align 12\n"
        "known_code:\n" /* the executable starts here, with its arguments just before */
        "    mov known_code - 16(%rip), %rdi\n"
        "    mov known_code - 8(%rip), %rsi\n"
        "    call known_program\n"
        "    mov $60, %eax\n xor %edi, %edi\n syscall\n" /* exit */

        "known_program:\n"
        "    mov %rdi, %r8\n mov %rsi, %r9\n"
        "    lea .Lnap(%rip), %rdi\n xor %esi, %esi\n"
        "    .rept" N(SLEEPS) "\n mov $35, %eax\n syscall\n .endr\n" /* nanosleep */
        "    mov %r8, %rdi\n mov %r9, %rsi\n"

        "known_loop:\n"
        /* Wherever the thread's own stack lies, it might share a set with a group. */
        "    mov %rsp, %rdx\n lea" N(MEMORY_SIZE) "(%rsi), %rsp\n"
        "    vbroadcastsd .Lnormal(%rip), %ymm0\n"
        ".Lround:\n"
        "    accesses" N(L1_HIT_LOADS) "," N(L1_HIT_STORES) ", 0, 0\n"
        "    accesses" N(L2_HIT_LOADS) "," N(L2_HIT_STORES) ", 0x01040, 0x2000\n"
        "    accesses" N(L3_HIT_LOADS) "," N(L3_HIT_STORES) ", 0x40080, 0x80000\n"
        "    accesses" N(MEMORY_LOADS) "," N(MEMORY_STORES) ", 0x420c0, 0x100000\n"
        "    accesses" N(WALK_LOADS) "," N(WALK_STORES) ", 0x44100, 0x100040\n"
        "    arithmetic 0, ss, xmm, \"%xmm0, %xmm0\"\n"
        "    arithmetic 1, sd, xmm, \"%xmm0, %xmm0\"\n"
        "    arithmetic 2, ps, xmm, %xmm0\n"
        "    arithmetic 3, pd, xmm, %xmm0\n"
        "    arithmetic 4, ps, ymm, %ymm0\n"
        "    arithmetic 5, pd, ymm, %ymm0\n"
        "    .rept" N(INNER_LOOPS) "\n"
        "        mov $(" N(INNER_PASSES) "), %ecx\n"
        "        1: .fill" N(INNER_NOPS) ", 1, 0x90\n dec %ecx\n jnz 1b\n"
        "    .endr\n"
        "    .rept" N(ALWAYS_TAKEN) "\n jz 1f\n ud2\n 1:\n .endr\n"
        "    .rept" N(NEVER_TAKEN) "\n jnz .Lround\n .endr\n"
        "    .rept" N(JUMPS) "\n jmp 1f\n ud2\n 1:\n .endr\n"
        "    call .Lreturn\n"
        "    dec %rdi\n jnz .Lround\n"
        "    mov %rdx, %rsp\n vzeroupper\n"
        ".Lreturn: ret\n"

        ".Lnormal: .quad 0x3ff000003ff00000\n" /* a normal number in both precisions */
        ".Lnap: .quad 0, 20000\n"
        "known_code_end:\n"
        ".popsection\n");
/* clang-format on */

extern const char known_code[], known_code_end[];
void known_loop(long rounds, char *memory);
void known_program(long rounds, char *memory);

static _Alignas(PAGE) char memory[MEMORY_SIZE];

/* A huge page for some neighbour would map a part of it, and hide the faults there. */
__attribute__((constructor(101))) static void forbid_huge_pages(void)
{
    madvise(memory, sizeof memory, MADV_NOHUGEPAGE);
}

void run_known_loop(long rounds)
{
    known_loop(rounds, memory);
}

void run_known_program(long rounds)
{
    known_program(rounds, memory);
}

/* The guest has no compiler, and a dynamic loader would add counts that nobody knows. */
const char *write_known_program(long rounds)
{
    enum { BASE = 0x400000, MEMORY_AT = 0x1000000 };
    static char path[64];
    static int file = -1;
    size_t size = known_code_end - known_code;
    const long arguments[] = {rounds, MEMORY_AT};
    const struct {
        Elf64_Ehdr file;
        Elf64_Phdr code, memory;
    } headers = {
        {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
         .e_type = ET_EXEC,
         .e_machine = EM_X86_64,
         .e_version = EV_CURRENT,
         .e_entry = BASE + PAGE,
         .e_phoff = sizeof(Elf64_Ehdr),
         .e_ehsize = sizeof(Elf64_Ehdr),
         .e_phentsize = sizeof(Elf64_Phdr),
         .e_phnum = 2},
        {PT_LOAD, PF_R | PF_X, .p_vaddr = BASE, .p_filesz = PAGE + size, .p_memsz = PAGE + size},
        {PT_LOAD, PF_R | PF_W, .p_vaddr = MEMORY_AT, .p_memsz = MEMORY_SIZE},
    };

    if (file < 0)
        file = memfd_create("known-program", 0);
    CHECK_EQ(pwrite(file, &headers, sizeof headers, 0), sizeof headers);
    CHECK_EQ(pwrite(file, arguments, sizeof arguments, PAGE - sizeof arguments), sizeof arguments);
    CHECK_EQ(pwrite(file, known_code, size, PAGE), size);
    snprintf(path, sizeof path, "/proc/%d/fd/%d", (int)getpid(), file);
    return path;
}

#else

void run_known_loop(long rounds)
{
    run_known_program(rounds);
}

void run_known_program(long rounds)
{
    write_known_program(rounds);
}

const char *write_known_program(long rounds)
{
    (void)rounds;
    SKIP("the loop is written for x86-64");
}

#endif
