AC_PREREQ([2.69])
AC_INIT([Tally], [0.3.0], [], [tally])
AC_CONFIG_SRCDIR([include/tally.h])

AC_PROG_CC
dnl No installed header has an off_t or a time_t, so programs need not agree.
AC_MSG_CHECKING([whether off_t and time_t need widening])
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[char is_narrow[sizeof(long) == 4 ? 1 : -1];]])],
    [AC_MSG_RESULT([yes])
     AC_SUBST([WIDE_TYPES], ['-D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64'])],
    [AC_MSG_RESULT([no])])
AC_MSG_CHECKING([whether $CC takes -mno-outline-atomics])
plain_cflags=$CFLAGS
dnl Clang only warns of it on other machines.
CFLAGS="$CFLAGS -Werror -mno-outline-atomics"
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[extern int declared;]])],
    [AC_MSG_RESULT([yes])
     AC_SUBST([INLINE_ATOMICS], [-mno-outline-atomics])],
    [AC_MSG_RESULT([no])])
CFLAGS=$plain_cflags

dnl TALLY_FALSE_WARNING(NAME, SOUND-CODE) turns off a warning that the compiler gives for that code.
AC_DEFUN([TALLY_FALSE_WARNING], [
AC_MSG_CHECKING([whether -W$1 spares sound code])
CFLAGS="$CFLAGS -Werror -W$1"
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[$2]])], [AC_MSG_RESULT([yes])],
    [AC_MSG_RESULT([no])
     FALSE_WARNINGS="$FALSE_WARNINGS -Wno-$1"])
CFLAGS=$plain_cflags
AC_SUBST([FALSE_WARNINGS])
])
dnl GCC 8 gives both.
TALLY_FALSE_WARNING([conversion],
    [struct flags { unsigned bit : 1; } flags; void set(int n); void set(int n) { flags.bit |= n == 1; }])
TALLY_FALSE_WARNING([missing-field-initializers],
    [struct pair { const int *first; int second; } pair = {.first = (const int[]){1}};])

AC_CHECK_TOOL([AR], [ar])
AC_CHECK_TOOL([OBJCOPY], [objcopy])
AC_ARG_VAR([PKG_CONFIG], [the pkg-config program])
AC_CHECK_TOOL([PKG_CONFIG], [pkg-config])
AS_IF([test -z "$PKG_CONFIG"], [AC_MSG_ERROR([pkg-config is missing (Debian: pkg-config)])])

dnl TALLY_PACKAGE(VARIABLE, MODULE, IF-MISSING) sets VARIABLE_CFLAGS and VARIABLE_LIBS.
AC_DEFUN([TALLY_PACKAGE], [
AC_MSG_CHECKING([for $2])
AS_IF([$PKG_CONFIG --exists '$2'], [
    AC_MSG_RESULT([yes])
    $1_CFLAGS=`$PKG_CONFIG --cflags '$2'`
    $1_LIBS=`$PKG_CONFIG --libs '$2'`
], [
    AC_MSG_RESULT([no])
    $3
])
AC_SUBST([$1_CFLAGS])
AC_SUBST([$1_LIBS])
])

dnl TALLY_OPTIONAL(NAME, VARIABLE, WHAT-IS-LOST, CHECK) runs CHECK unless --without-NAME is given.
AC_DEFUN([TALLY_OPTIONAL], [
AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [do without $3])])
AS_CASE([${with_$1-yes}], [no], [BUILT_WITH_$2=0], [yes], [BUILT_WITH_$2=1
    $4], [AC_MSG_ERROR([--with-$1 takes no folder; set CPPFLAGS, LDFLAGS or PKG_CONFIG_PATH])])
AC_SUBST([BUILT_WITH_$2])
])

TALLY_OPTIONAL([hwloc], [HWLOC], [the description of caches and NUMA nodes], [
    TALLY_PACKAGE([HWLOC], [hwloc >= 2.1],
        [AC_MSG_ERROR([hwloc 2.1 or later is missing (Debian: libhwloc-dev, Red Hat: hwloc-devel); --without-hwloc does without])])])
TALLY_OPTIONAL([libpfm], [LIBPFM], [the CPU vendors' event names], [
    AC_CHECK_LIB([pfm], [pfm_get_os_event_encoding], [AC_SUBST([PFM_LIBS], [-lpfm])],
        [AC_MSG_ERROR([libpfm4 is missing (Debian: libpfm4-dev, Red Hat: libpfm-devel); --without-libpfm does without])])])
TALLY_PACKAGE([JANSSON], [jansson],
    [AC_MSG_ERROR([jansson is missing (Debian: libjansson-dev, Red Hat: jansson-devel)])])
AC_CHECK_LIB([yajl], [yajl_complete_parse], [:],
    [AC_MSG_ERROR([yajl 2 is missing (Debian: libyajl-dev, Red Hat: yajl-devel)])])

dnl TALLY_LEAVE_OUT(NAME, VARIABLE, PACKAGES, CONSEQUENCE) is for the CHECK of a library that only
dnl tally report needs. It goes on without it, unless --with-NAME was given.
AC_DEFUN([TALLY_LEAVE_OUT], [
AS_IF([test "$with_$1" = yes], [AC_MSG_ERROR([$1 is missing ($3)])])
AC_MSG_WARN([$1 is missing ($3), so $4])
BUILT_WITH_$2=0
])

TALLY_OPTIONAL([libdw], [LIBDW], [functions and source lines in profiles], [
    TALLY_PACKAGE([DW], [libdw libelf],
        [TALLY_LEAVE_OUT([libdw], [LIBDW], [Debian: libdw-dev, Red Hat: elfutils-devel],
            [profiles will name no functions or source lines])])])
TALLY_OPTIONAL([libzstd], [LIBZSTD], [reading the files of perf record -z], [
    TALLY_PACKAGE([ZSTD], [libzstd],
        [TALLY_LEAVE_OUT([libzstd], [LIBZSTD], [Debian: libzstd-dev, Red Hat: libzstd-devel],
            [the files of perf record -z will be refused])])])
TALLY_OPTIONAL([libiberty], [LIBIBERTY], [demangled C++ names in profiles], [
    dnl Red Hat has the header without the folder.
    for header in libiberty/demangle.h demangle.h; do
        AC_MSG_CHECKING([for $header and libiberty])
        plain_libs=$LIBS
        LIBS="-liberty $LIBS"
        AC_LINK_IFELSE([AC_LANG_PROGRAM([[#define HAVE_DECL_BASENAME 1
#include <$header>]], [[return !cplus_demangle("", DMGL_AUTO);]])],
            [DEMANGLE_HEADER=$header IBERTY_LIBS=-liberty])
        LIBS=$plain_libs
        AS_IF([test -n "$IBERTY_LIBS"], [AC_MSG_RESULT([yes]); break], [AC_MSG_RESULT([no])])
    done
    AS_IF([test -z "$IBERTY_LIBS"],
        [TALLY_LEAVE_OUT([libiberty], [LIBIBERTY], [Debian: libiberty-dev, Red Hat: binutils-devel],
            [C++ names in profiles will stay mangled])])])
AC_SUBST([DEMANGLE_HEADER])
AC_SUBST([IBERTY_LIBS])
TALLY_PACKAGE([CUNIT], [cunit],
    [AC_MSG_WARN([make check needs CUnit (Debian: libcunit1-dev, Red Hat: CUnit-devel)])])

known_components=
for folder in "$srcdir"/components/*/; do
    name=`basename "$folder"`
    test "$name" = common || known_components="$known_components $name"
done
AC_ARG_WITH([components],
    [AS_HELP_STRING([--with-components=LIST],
        [components to build, separated by commas or blanks (default: all in components/)])],
    [], [with_components=yes])
AS_CASE([$with_components], [yes|all], [with_components=$known_components], [no], [with_components=])
COMPONENTS=
for name in `echo "$with_components" | tr 'A-Z,' 'a-z '`; do
    AS_CASE([" $known_components "], [*" $name "*], [],
        [AC_MSG_ERROR([there is no component "$name"; choose from:$known_components])])
    AS_CASE([" $COMPONENTS "], [*" $name "*], [], [COMPONENTS="$COMPONENTS $name"])
done
AS_IF([test -z "$COMPONENTS"],
    [AC_MSG_ERROR([--with-components needs at least one of:$known_components])])
COMPONENT_ENTRIES=`echo "$COMPONENTS" | sed 's/ \([[^ ]]*\)/ X(\1)/g'`
AC_SUBST([COMPONENTS])
AC_SUBST([COMPONENT_ENTRIES])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AC_ARG_VAR([FC], [the Fortran compiler, for papi.mod and the Fortran tests; "no" does without])
AC_ARG_VAR([FCFLAGS], [its flags])
AC_CHECK_TOOLS([FC], [gfortran flang-new flang ifx nvfortran], [no])
: "${FCFLAGS=-g -O2}"

dnl TALLY_TRY_FORTRAN(FLAGS) links with a C object, which rejects a compiler for another machine.
AC_DEFUN([TALLY_TRY_FORTRAN], [{
    echo 'int from_c;' >conftest.c
    printf 'use, intrinsic :: iso_c_binding\nend\n' >conftest.f90
    $CC -c conftest.c && $FC $FCFLAGS $1 conftest.f90 conftest.$OBJEXT -o conftest
} >&AS_MESSAGE_LOG_FD 2>&1])

AS_IF([test "$FC" = no], [FC=], [
    AC_MSG_CHECKING([whether $FC works])
    AS_IF([TALLY_TRY_FORTRAN], [AC_MSG_RESULT([yes])], [
        AC_MSG_RESULT([no])
        AC_MSG_WARN([$FC cannot link a program (see config.log), so papi.mod is left out])
        FC=
    ])
])
warnings="-Wall -fimplicit-none $WERROR"
AS_IF([test -n "$FC" && TALLY_TRY_FORTRAN([$warnings])], [AC_SUBST([FC_WARNINGS], [$warnings])])
rm -f conftest conftest.*

left_out=
test "$BUILT_WITH_HWLOC" = 1 || left_out="$left_out hwloc"
test "$BUILT_WITH_LIBPFM" = 1 || left_out="$left_out libpfm"
test "$BUILT_WITH_LIBDW" = 1 || left_out="$left_out libdw"
test "$BUILT_WITH_LIBZSTD" = 1 || left_out="$left_out libzstd"
test "$BUILT_WITH_LIBIBERTY" = 1 || left_out="$left_out libiberty"

# Where a static libpapi looks for plug-ins. The folders are written in terms of each other.
AC_SUBST([FULL_LIBDIR], ["$(test "$prefix" = NONE && prefix=$ac_default_prefix
    test "$exec_prefix" = NONE && exec_prefix=$prefix
    eval "exec_prefix=\"$exec_prefix\""
    eval "printf %s \"$libdir\"")"])

AC_CONFIG_FILES([Makefile generated/build_config.h:src/build_config.h.in])
AC_OUTPUT
AC_MSG_NOTICE([components:$COMPONENTS])
AC_MSG_NOTICE([Fortran compiler: ${FC:-none}])
AC_MSG_NOTICE([libraries left out:${left_out:- none}])
