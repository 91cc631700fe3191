# Included by the Makefile: what goes where.

.PHONY: install

install: all
	install -d '$(DESTDIR)$(bindir)' '$(DESTDIR)$(libdir)' '$(DESTDIR)$(includedir)'
	install -m 644 $(srcdir)/include/*.h $(FORTRAN_INTERFACE) '$(DESTDIR)$(includedir)'
	install -m 644 lib/libpapi.a lib/$(SONAME) lib/libtally_timer.so '$(DESTDIR)$(libdir)'
	for name in $(ALIASES); do ln -sf $(SONAME) '$(DESTDIR)$(libdir)'/$$name; done
	install -d '$(DESTDIR)$(includedir)/perfmon2/perfmon' '$(DESTDIR)$(libdir)/pkgconfig'
	install -m 644 $(srcdir)/include/perfmon2/perfmon/*.h '$(DESTDIR)$(includedir)/perfmon2/perfmon'
	install -m 644 lib/libperfmon2.so.1 lib/libperfctr.so.6 lib/libsde.so.1 lib/libsde.a '$(DESTDIR)$(libdir)'
	cp -P $(COMPANIONS:%=lib/lib%.so) '$(DESTDIR)$(libdir)'
	for name in papi $(COMPANIONS); do \
		sed -e 's|@libdir[@]|$(libdir)|; s|@includedir[@]|$(includedir)|; s|@release[@]|$(RELEASE)|' \
			-e 's|@private_modules[@]|$(PRIVATE_MODULES)|; s|@private_libs[@]|$(PRIVATE_LIBS)|' \
			$(srcdir)/packaging/$$name.pc.in >'$(DESTDIR)$(libdir)/pkgconfig'/$$name.pc; \
	done
	install $(UTILITIES) $(TALLY) '$(DESTDIR)$(bindir)'
