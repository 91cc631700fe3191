# Included by the Makefile: what goes where, and the two packages.

.PHONY: install uninstall dist deb

PACKAGING := $(srcdir)/packaging
INTERFACE_VERSION := $(SONAME:libpapi.so.%=%).0
PKG_CONFIG_FILES := $(patsubst %,generated/install/%.pc,papi $(COMPANIONS))
CMAKE_FILES := generated/install/PAPIConfig.cmake generated/install/PAPIConfigVersion.cmake
ARCHIVES := generated/install/libpapi.a generated/install/libpapi_objects.a
LIBRARIES := lib/$(SONAME) $(ALIASES:%=lib/%) $(COMPANIONS:%=lib/lib%.so) lib/libperfmon2.so.1 \
	lib/libperfctr.so.6 lib/libsde.so.1 lib/libtally_timer.so lib/libtally_run.so \
	$(ARCHIVES) lib/libsde.a
HEADERS := generated/install/papi.h \
	$(filter-out $(addprefix %/,papi.h papi_constants.h papi_types.h),$(wildcard $(srcdir)/include/*.h*))

all: $(PKG_CONFIG_FILES) $(CMAKE_FILES) $(ARCHIVES) generated/install/papi.h

include $(PACKAGING)/man.mk

# These products name the folders, which make's command line may change after the build.
$(UTILITIES) $(TALLY) $(PKG_CONFIG_FILES) $(CMAKE_FILES) generated/install/libpapi.a: obj/folders
FOLDERS := $(prefix):$(bindir):$(libdir):$(includedir)
ifneq ($(FOLDERS),$(shell cat obj/folders 2>/dev/null))
.PHONY: obj/folders
endif
obj/folders:
	@mkdir -p $(@D)
	printf '%s\n' $(call quote,$(FOLDERS)) >$@

generated/install/%: $(PACKAGING)/%.in $(PACKAGING)/fill Makefile
	@mkdir -p $(@D)
	prefix=$(call quote,$(prefix)) libdir=$(call quote,$(libdir)) includedir=$(call quote,$(includedir)) \
	include_from_lib=$(call quote,$(call relative,$(includedir),$(libdir))) \
	release=$(RELEASE) interface=$(INTERFACE_VERSION) soname=$(SONAME) \
	dependencies=$(call quote,$(strip $(DEPENDENCIES))) \
	pointer_size=$$(echo __SIZEOF_POINTER__ | $(CC) $(CFLAGS) -E -P -) $(PACKAGING)/fill $< >$@

# Build scripts search papi.h itself for the version, constants and fields, so it holds its parts.
generated/install/papi.h: $(addprefix $(srcdir)/include/,papi.h papi_constants.h papi_types.h)
	@mkdir -p $(@D)
	awk -F '"' -v folder=$(<D) '/^#include "papi_/ { part = folder "/" $$2; print ""; getline <part; \
		while ((getline <part) > 0) if (!/^#include "/) print; next } 1' $< >$@

generated/install/libpapi_objects.a: lib/libpapi.a
	@mkdir -p $(@D)
	cp $< $@

generated/install/libpapi.a: $(PACKAGING)/archive-script Makefile
	@mkdir -p $(@D)
	$< libpapi_objects.a $(call quote,$(libdir)) $(call quote,$(DEPENDENCIES)) $(CC) $(CFLAGS) $(LDFLAGS) >$@

manifest = $(PACKAGING)/manifest $(call quote,$(DESTDIR)) $(call quote,$(libdir)/tally/manifest)
put = $(manifest) install $(call quote,$1) $2

install: all
	$(call put,$(bindir),$(UTILITIES) $(SCRIPTS) $(TALLY))
	$(call put,$(libdir),$(LIBRARIES))
	$(call put,$(libdir)/pkgconfig,$(PKG_CONFIG_FILES))
	$(call put,$(libdir)/cmake/PAPI,$(CMAKE_FILES))
	$(call put,$(libdir)/tally/python/tally,$(addprefix $(srcdir)/src/bindings/python/tally/,*.py py.typed))
	$(call put,$(includedir),$(HEADERS) $(FORTRAN_INTERFACE))
	$(call put,$(includedir)/perfmon2/perfmon,$(srcdir)/include/perfmon2/perfmon/*.h)
	$(call put,$(docdir),$(srcdir)/README.md $(srcdir)/LICENSE $(srcdir)/ChangeLog)
	$(call put,$(docdir)/docs,$(srcdir)/docs/*.md)
	$(call put,$(docdir)/docs/images,$(srcdir)/docs/images/*)
	$(call put,$(docdir)/examples,$(wildcard $(srcdir)/examples/*.c $(srcdir)/examples/*.f90))
	$(call put,$(docdir)/examples/openmp,$(srcdir)/examples/openmp/*.c)
	$(call put,$(docdir)/examples/component,$(srcdir)/examples/component/*.c)
	$(call put,$(datadir)/bash-completion/completions,$(PACKAGING)/completions/tally)
	for section in $(MAN_SECTIONS); do \
		$(manifest) install $(call quote,$(mandir))/man$$section generated/man/man$$section/* || exit; \
	done
	$(if $(MISSING_PAGES),@echo '$(MISSING_PAGES).' >&2)

uninstall:
	$(manifest) uninstall

dist:
	$(PACKAGING)/dist $(srcdir) tally-$(RELEASE)

deb: all
	MAKE='$(MAKE)' $(PACKAGING)/deb $(RELEASE)
