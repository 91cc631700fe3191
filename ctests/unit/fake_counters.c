#include "unit/fake_counters.h"

#include "platform/arch.h"
#include "support/test.h"

#include <string.h>
#include <ucontext.h>

volatile struct fake_counters fake_counters;

/* Unused where the CPU has no such instruction. */
__attribute__((unused)) static uint64_t supply_value(unsigned counter)
{
    void (*interruption)(void) = fake_counters.interruption;

    CHECK(counter < FAKE_COUNTERS);
    uint64_t value = fake_counters.values[counter];
    fake_counters.reads++;
    fake_counters.interruption = NULL;
    if (interruption)
        interruption();
    return value;
}

#if defined(__x86_64__)

/* No CPU has these counters, so rdpmc faults even where it is allowed. */
enum { FIRST_COUNTER = 0x100, FAULT_SIGNAL = SIGSEGV };

static bool emulate(mcontext_t *machine)
{
    greg_t *registers = machine->gregs;

    if (memcmp((const void *)registers[REG_RIP], "\x0f\x33", 2) != 0)
        return false;
    uint64_t value = supply_value(registers[REG_RCX] - FIRST_COUNTER);
    registers[REG_RAX] = (uint32_t)value;
    registers[REG_RDX] = value >> 32;
    registers[REG_RIP] += 2;
    return true;
}

#elif defined(__aarch64__)

enum { FIRST_COUNTER = 0, FAULT_SIGNAL = SIGILL };

static bool emulate(mcontext_t *machine)
{
    /* mrs has the target in bits 0 to 4, and the event counter's number in bits 5 to 9. */
    const uint32_t read_cycles = 0xd53b9d00, read_event = 0xd53be800;
    uint32_t instruction = *(const uint32_t *)machine->pc;
    bool is_cycles = (instruction & ~0x1fU) == read_cycles;

    if (!is_cycles && (instruction & ~0x3ffU) != read_event)
        return false;
    machine->regs[instruction & 31] = supply_value(is_cycles ? 31 : instruction >> 5 & 31);
    machine->pc += 4;
    return true;
}

#else

enum { FIRST_COUNTER = 0, FAULT_SIGNAL = SIGILL };

static bool emulate(mcontext_t *machine)
{
    (void)machine;
    return false;
}

#endif

static void handle_fault(int number, siginfo_t *info, void *context)
{
    (void)info;
    if (!emulate(&((ucontext_t *)context)->uc_mcontext))
        signal(number, SIG_DFL);
}

void use_fake_counters(void)
{
    struct sigaction action = {.sa_sigaction = handle_fault, .sa_flags = SA_SIGINFO};

    if (!ARCH_READS_COUNTERS)
        SKIP("this CPU has no user-space reads");
    /* arm64 may leave access on for the next task, until that runs an event which asks for none. */
    open_kernel_event(kernel_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES), -1);
    CHECK_OK(sigaction(FAULT_SIGNAL, &action, NULL));
    arch_read_counter(FIRST_COUNTER);
    if (fake_counters.reads == 0)
        SKIP("reading a counter does not fault here");
    fake_counters.reads = 0;
}

void fake_page_init(struct perf_event_mmap_page *page, int counter, int width)
{
    *page = (struct perf_event_mmap_page){
        .index = FIRST_COUNTER + counter + 1, .cap_user_rdpmc = 1, .pmc_width = width};
    page->cap_bit0_is_deprecated = 1;
}
