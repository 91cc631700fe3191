# Included by ctests/tests.mk: a libFuzzer program for each C file here, which parsers.sh runs.

FUZZ_CC := clang
FUZZ_FLAGS := -gline-tables-only -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
FUZZERS := $(call programs,fuzz,ctests/fuzz/*.c)
fuzzed = $(patsubst obj/%,obj/fuzz/%,$1)

.PHONY: fuzzers
fuzzers: $(FUZZERS)

obj/fuzz/%.o: $(srcdir)/%.c Makefile
	@mkdir -p $(@D)
	$(FUZZ_CC) $(SOURCE_FLAGS) $(CPPFLAGS) -I$(srcdir)/ctests -Wa,-I$(srcdir)/utils/tally $(INCLUDES) \
		$(FUZZ_FLAGS) -fsanitize=fuzzer-no-link -MMD -MP -c $< -o $@

obj/fuzz/src/perfmon2/%.o obj/fuzz/components/perfmon2/%.o: INCLUDES := -I$(srcdir)/include/perfmon2
$(patsubst %,obj/fuzz/src/%.o,perf/cpu_table perf/sysfs_events perf/sysfs_pmus platform/cpu_identity \
	platform/frequency platform/hardware): INCLUDES := -include fuzz/support/forgetful.h

# From an archive, a target takes only what it calls and does not define itself.
obj/fuzz/product.a: $(DATA_OBJECTS) $(call fuzzed,$(sort \
		$(filter-out $(DATA_OBJECTS) obj/src/fortran/%,$(LIBRARY_OBJECTS)) $(SDE_OBJECTS) \
		$(call objects,src/perfctr/target.c utils/common/*.c $(patsubst %,utils/tally/%.c,availability \
		call_tree derivations doctor_system figures format_* oprofile printable profile profile_file profile_history \
		profile_records profile_table profile_views record_plan report_* stat_names stat_options stat_output stat_plan \
		stat_sde stat_table))))
	rm -f $@ && $(AR) rcs $@ $^

fuzz/command_lines: WRAPPED := exit
fuzz/process_files: WRAPPED := file_read own_read_from_start
$(FUZZERS): fuzz/%: obj/fuzz/ctests/fuzz/%.o obj/fuzz/ctests/fuzz/support/fuzz.o obj/fuzz/product.a
	@mkdir -p $(@D)
	$(FUZZ_CC) $(FUZZ_FLAGS) -fsanitize=fuzzer $(patsubst %,-Xlinker --wrap=%,syscall $(WRAPPED)) $^ \
		$(DEPENDENCIES) -liberty -lm -o $@

-include $(wildcard obj/fuzz/*/*/*/*.d)
