/*
 * Software-defined events for C++: the calls of sde_lib.h as classes, which work out types and
 * sizes themselves. Results and modes are those of sde_lib.h. It needs C++11.
 */
#ifndef PAPI_SDE_LIB_HPP
#define PAPI_SDE_LIB_HPP

#include "sde_lib.h"

#include <type_traits>

namespace papi_sde
{

/* One library's name space. Its events outlast the object, until shutdown is called. */
class PapiSde
{
  public:
    class CreatedCounter
    {
      public:
        CreatedCounter(papi_handle_t library, const char *name, int mode)
        {
            papi_sde_create_counter(library, name, mode, &handle);
        }
        int increment(long long amount)
        {
            return papi_sde_inc_counter(handle, amount);
        }
        int reset()
        {
            return papi_sde_reset_counter(handle);
        }

      private:
        friend class PapiSde;
        void *handle = nullptr;
    };

    class Recorder
    {
      public:
        Recorder(papi_handle_t library, const char *name, size_t size, papi_sde_cmpr_fptr_t compare)
        {
            papi_sde_create_recorder(library, name, size, compare, &handle);
        }
        template <typename T> int record(const T &value)
        {
            return papi_sde_record(handle, sizeof value, &value);
        }
        int reset()
        {
            return papi_sde_reset_recorder(handle);
        }

      private:
        friend class PapiSde;
        void *handle = nullptr;
    };

    /* Without a key_size, all of an item's bytes are its key. */
    class CountingSet
    {
      public:
        CountingSet(papi_handle_t library, const char *name)
        {
            papi_sde_create_counting_set(library, name, &handle);
        }
        template <typename T> int insert(size_t key_size, const T &item, uint32_t type_id)
        {
            return papi_sde_counting_set_insert(handle, sizeof item, key_size, &item, type_id);
        }
        template <typename T> int insert(const T &item, uint32_t type_id)
        {
            return insert(sizeof item, item, type_id);
        }
        template <typename T> int remove(size_t key_size, const T &item, uint32_t type_id)
        {
            return papi_sde_counting_set_remove(handle, key_size, &item, type_id);
        }
        template <typename T> int remove(const T &item, uint32_t type_id)
        {
            return remove(sizeof item, item, type_id);
        }

      private:
        friend class PapiSde;
        void *handle = nullptr;
    };

    PapiSde(const char *library) : handle(papi_sde_init(library))
    {
    }
    int shutdown()
    {
        return papi_sde_shutdown(handle);
    }

    /* A type that libsde cannot read gives SDE_EINVAL. */
    template <typename T> int register_counter(const char *name, int mode, T &variable)
    {
        typedef typename std::remove_cv<T>::type Plain;
        return papi_sde_register_counter(handle, name, mode, type_of<Plain>(),
                                         const_cast<Plain *>(&variable));
    }

    /* The argument must last until the event is withdrawn. */
    template <typename T, typename A>
    int register_counter_cb(const char *name, int mode, T (*function)(A *), A &argument)
    {
        /* Never freed: a client may call it until the name is withdrawn, by whichever object. */
        Callback<T, A> *callback = new Callback<T, A>{function, &argument};
        int result = papi_sde_register_counter_cb(handle, name, mode, type_of<T>(),
                                                  Callback<T, A>::call, callback);
        if (result != SDE_OK)
            delete callback;
        return result;
    }

    int unregister_counter(const char *name)
    {
        return papi_sde_unregister_counter(handle, name);
    }
    int describe_counter(const char *name, const char *text)
    {
        return papi_sde_describe_counter(handle, name, text);
    }
    int add_counter_to_group(const char *name, const char *group, uint32_t operation)
    {
        return papi_sde_add_counter_to_group(handle, name, group, operation);
    }

    /* These three give a null pointer on an error. Deleting the object leaves the event. */
    CreatedCounter *create_counter(const char *name, int mode)
    {
        return checked(new CreatedCounter(handle, name, mode));
    }
    Recorder *create_recorder(const char *name, size_t size, papi_sde_cmpr_fptr_t compare)
    {
        return checked(new Recorder(handle, name, size, compare));
    }
    CountingSet *create_counting_set(const char *name)
    {
        return checked(new CountingSet(handle, name));
    }

  private:
    template <typename T> static int type_of()
    {
        return std::is_same<T, double>::value   ? PAPI_SDE_double
               : std::is_same<T, float>::value  ? PAPI_SDE_float
               : !std::is_integral<T>::value    ? -1
               : sizeof(T) == sizeof(long long) ? PAPI_SDE_long_long
               : std::is_same<T, int>::value    ? PAPI_SDE_int
                                                : -1;
    }

    /* libsde calls a function that returns a long long, and a real comes back in another register.
     */
    template <typename T, typename A> struct Callback {
        T (*function)(A *);
        A *argument;

        static long long call(void *self)
        {
            const Callback *callback = static_cast<Callback *>(self);
            T value = callback->function(callback->argument);
            long long bits = 0;
            if (std::is_integral<T>::value)
                return static_cast<long long>(value);
            memcpy(&bits, &value, sizeof value < sizeof bits ? sizeof value : sizeof bits);
            return bits;
        }
    };

    template <typename T> static T *checked(T *object)
    {
        if (object->handle)
            return object;
        delete object;
        return nullptr;
    }

    papi_handle_t handle;
};

} // namespace papi_sde

#endif
