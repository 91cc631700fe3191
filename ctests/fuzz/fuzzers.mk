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

obj/fuzz/components/perfmon2/%.o: INCLUDES := -I$(srcdir)/include/perfmon2
$(patsubst %,obj/fuzz/src/%.o,perf/cpu_table perf/sysfs_events perf/sysfs_pmus \
	platform/cpu_identity platform/frequency platform/hardware): INCLUDES := -include fuzz/support/forgetful.h

# From an archive, a target takes only what it calls and does not define itself.
obj/fuzz/product.a: $(DATA_OBJECTS) $(call fuzzed,$(sort \
		$(filter-out $(DATA_OBJECTS) obj/src/bindings/%,$(LIBRARY_OBJECTS)) $(SDE_OBJECTS) \
		$(call objects,components/perfctr/lib/target.c utils/common/*.c $(patsubst %,utils/tally/%.c,hash_table meters \
		oprofile perf_events proc ranks roofs doctor/system output/* record/plan stat/names stat/places stat/options stat/output stat/results stat/sde \
		profile/profile profile/events profile/frames profile/unwind profile/inflate profile/features profile/file profile/history profile/records profile/views report/*))))
	rm -f $@ && $(AR) rcs $@ $^

fuzz/command_lines: WRAPPED := exit
fuzz/process_files: WRAPPED := file_read own_read_from_start
$(FUZZERS): fuzz/%: obj/fuzz/ctests/fuzz/%.o obj/fuzz/ctests/fuzz/support/fuzz.o obj/fuzz/product.a
	@mkdir -p $(@D)
	$(FUZZ_CC) $(FUZZ_FLAGS) -fsanitize=fuzzer $(patsubst %,-Xlinker --wrap=%,syscall $(WRAPPED)) $^ \
		$(DEPENDENCIES) $(JANSSON_LIBS) -lyajl $(ZSTD_LIBS) -lm -o $@

-include $(wildcard obj/fuzz/*/*/*/*/*.d)
