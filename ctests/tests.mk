# Included by the Makefile: the test programs, and make check.

TEST_SUPPORT := $(call objects,ctests/harness/support/*.c)
UNIT_TEST_OBJECTS := $(call objects,ctests/unit/*.c ctests/unit/*/*.c)
API_TEST_OBJECTS := $(filter-out $(foreach name,$(EMULATIONS:%=components/%) faults fuzz harness unit,obj/ctests/$(name)/%),\
	$(call objects,ctests/*/*.c ctests/*/*/*.c))
FORTRAN_TESTS := $(if $(FC),$(patsubst ftests/%,testbin/fortran_%,\
	$(basename $(call sources,ftests/*.f ftests/*.F ftests/*.f90))))

.PHONY: tests check

obj/ctests/x86/vendor_events.o: OBJECT_FLAGS += -DVENDOR_FOLDER=$(call quote,"$(abspath $(srcdir))/data/vendor")

testbin/api_tests: $(API_TEST_OBJECTS) $(TEST_SUPPORT) lib/libpapi.so lib/libsde.so
	$(call link,$(USE_LIBRARY) -lsde $(CUNIT_LIBS) $(JANSSON_LIBS) $(SYSTEM_LIBS) -Xlinker -z -Xlinker now)

testbin/perfmon2_tests: $(call objects,ctests/components/perfmon2/*.c)
testbin/perfctr_tests: $(call objects,ctests/components/perfctr/*.c)
$(EMULATIONS:%=testbin/%_tests): testbin/%_tests: $(TEST_SUPPORT) lib/lib%.so lib/libpapi.so
	$(call link,$(USE_LIBRARY) -l$* $(CUNIT_LIBS) $(SYSTEM_LIBS) -Xlinker -z -Xlinker now)

# These replace malloc, so they are a program of their own.
testbin/fault_tests: $(call objects,ctests/faults/*.c) $(TEST_SUPPORT) lib/libpapi.so lib/libsde.so
	$(call link,$(USE_LIBRARY) -lsde $(CUNIT_LIBS) $(JANSSON_LIBS) $(SYSTEM_LIBS) -Xlinker -z -Xlinker now)

# The unit tests put a scripted kernel between the library and the system.
testbin/unit_tests: $(UNIT_TEST_OBJECTS) $(TEST_SUPPORT) $(LIBRARY_OBJECTS) $(call objects,components/perfctr/lib/*.c)
	$(call link,$(DEPENDENCIES) $(CUNIT_LIBS) -Xlinker --wrap=syscall -Xlinker --wrap=mmap \
		-Xlinker --wrap=mmap64)

obj/ftests/checks.o: $(srcdir)/ftests/support/checks.f90 generated/fortran/papi.mod
	@mkdir -p $(@D)
	cd $(@D) && $(FC) $(FCFLAGS) $(FC_WARNINGS) -I../../generated/fortran -c $(abspath $<)

define fortran_test
testbin/fortran_%: $(srcdir)/ftests/%.$1 obj/ftests/checks.o \
		$(filter-out %/main.o,$(TEST_SUPPORT)) lib/libpapi.so
	@mkdir -p $$(@D)
	$$(FC) $$(FCFLAGS) $(FC_WARNINGS) -Igenerated/fortran -Iobj/ftests $$(LDFLAGS) $$< $$(filter %.o,$$^) \
		$$(USE_LIBRARY) -Wl,-z,now -o $$@
endef
$(foreach suffix,f F f90,$(eval $(call fortran_test,$(suffix))))

include $(srcdir)/ctests/fuzz/fuzzers.mk

tests: all $(FORTRAN_TESTS) $(BENCHMARKS) $(patsubst %,testbin/%_tests,api unit fault $(EMULATIONS))

check: tests
	CC='$(CC)' HOST_BUILD=$(call quote,$(CURDIR)) $(srcdir)/ctests/harness/queue host | $(srcdir)/ctests/harness/summarize
