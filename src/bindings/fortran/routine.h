/* How a Fortran routine is defined in C. Every argument comes by reference. */
#ifndef TALLY_BINDINGS_FORTRAN_ROUTINE_H
#define TALLY_BINDINGS_FORTRAN_ROUTINE_H

#include <papi.h>

#define EXPORTED __attribute__((visibility("default")))

/* Exports the routine `name` as `symbol` too. */
#define SYNONYM(name, symbol)                                                                      \
    EXPORTED __attribute__((alias("papif_" #name))) __typeof__(papif_##name) symbol

/* Begins the definition of a routine, under the name that each kind of compiler looks for. */
#define ROUTINE(name, NAME, ...)                                                                   \
    EXPORTED void papif_##name(__VA_ARGS__);                                                       \
    SYNONYM(name, papif_##name##_);                                                                \
    SYNONYM(name, papif_##name##__);                                                               \
    SYNONYM(name, PAPIF_##NAME);                                                                   \
    void papif_##name(__VA_ARGS__)

#endif
