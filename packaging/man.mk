# Included by install.mk: the manual pages, from the headers' comments and the programs' --help.

PYTHON ?= python3
HAS_PYTHON := $(shell $(PYTHON) -S -c 'import sys; sys.version_info < (3, 9) or print("yes")' 2>/dev/null)
# The programs of a cross-build run only if EMULATOR names a command for that.
CAN_RUN := $(if $(filter-out $(build_alias),$(host_alias)),$(EMULATOR),yes)
MAN_SECTIONS := $(strip $(if $(HAS_PYTHON),3 $(if $(CAN_RUN),1)))
MISSING_PAGES := $(if $(HAS_PYTHON),$(if $(CAN_RUN),,The manual pages of the programs are left out: \
	a cross-build needs EMULATOR to run their --help),The manual pages are left out: they need Python 3.9)

PAGE_MAKER := $(wildcard $(PACKAGING)/man/*.py)
make_pages = $(PYTHON) -B $(PACKAGING)/man/make_pages.py $(RELEASE) $(basename $@)

all: $(MAN_SECTIONS:%=generated/man/man%.done)

generated/man/man3.done: $(wildcard $(srcdir)/include/*.h $(srcdir)/include/*/*/*.h) \
		$(srcdir)/src/bindings/fortran/papi.f90.in $(PAGE_MAKER) Makefile
	$(make_pages) --source $(srcdir)
	touch $@

# Another PAPI in LD_LIBRARY_PATH would come before the programs' run path.
generated/man/man1.done: $(UTILITIES) $(SCRIPTS) $(TALLY) $(PAGE_MAKER)
	LD_LIBRARY_PATH=lib$${LD_LIBRARY_PATH:+:$$LD_LIBRARY_PATH} \
		$(make_pages) --emulator=$(call quote,$(EMULATOR)) --programs $(UTILITIES) $(SCRIPTS) $(TALLY)
	touch $@
