/* Regions and event sets for C++11. Each member is one inline C call and a test of its result. */
#ifndef TALLY_HPP
#define TALLY_HPP

#include "tally.h"

#include <cstddef>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace tally
{

/* A call failed. what() has the cause and the remedy. */
class error : public std::runtime_error
{
  public:
    explicit error(int status) : std::runtime_error(tally_last_error()), status_(status)
    {
    }

    /* As PAPI_ENOEVNT. */
    int code() const noexcept
    {
        return status_;
    }

  private:
    int status_;
};

/* A region from here to the end of the scope. As in C, a mistake is named on stderr, so it never
 * throws. A name that is given as a pointer must last as long as the region. */
class region
{
  public:
    explicit region(const char *name) noexcept : name_(name)
    {
        PAPI_hl_region_begin(name_);
    }

    explicit region(const std::string &name) : copy_(new char[name.size() + 1]()), name_(copy_)
    {
        name.copy(copy_, name.size());
        PAPI_hl_region_begin(name_);
    }

    region(const region &) = delete;
    region &operator=(const region &) = delete;

    ~region()
    {
        PAPI_hl_region_end(name_);
        delete[] copy_;
    }

  private:
    char *copy_ = nullptr;
    const char *name_;
};

struct value {
    long long count;
    tally_quality quality;
    double coverage; /* the fraction of the time that was counted */

    bool is_exact() const noexcept
    {
        return quality == TALLY_EXACT;
    }
};

/* The values of a set's latest reading, in the order of its events. */
class reading
{
  public:
    std::size_t size() const noexcept
    {
        return counts_.size();
    }

    value operator[](std::size_t event) const noexcept
    {
        return value{counts_[event], qualities_[event], coverage_[event]};
    }

  private:
    friend class event_set;
    std::vector<long long> counts_;
    std::vector<tally_quality> qualities_;
    std::vector<double> coverage_;
};

/* Owns an event set, and initialises the library if need be. Errors are thrown as tally::error. */
class event_set
{
  public:
    event_set()
    {
        if (PAPI_is_initialized() == PAPI_NOT_INITED)
            check(PAPI_library_init(PAPI_VER_CURRENT));
        check(PAPI_create_eventset(&handle_));
    }

    event_set(std::initializer_list<const char *> events) : event_set()
    {
        for (const char *event : events)
            add(event);
    }

    event_set(event_set &&other) noexcept
    {
        swap(other);
    }

    event_set &operator=(event_set &&other) noexcept
    {
        swap(other);
        return *this;
    }

    ~event_set()
    {
        int state = 0;

        if (handle_ == PAPI_NULL || PAPI_state(handle_, &state) != PAPI_OK)
            return;
        if (state & PAPI_RUNNING)
            PAPI_stop(handle_, nullptr);
        PAPI_cleanup_eventset(handle_);
        PAPI_destroy_eventset(&handle_);
    }

    void add(const std::string &event)
    {
        check(PAPI_add_named_event(handle_, event.c_str()));
        latest_.counts_.push_back(0);
        latest_.qualities_.push_back(TALLY_NOT_COUNTED);
        latest_.coverage_.push_back(0);
    }

    void start()
    {
        check(PAPI_start(handle_));
    }

    void reset()
    {
        check(PAPI_reset(handle_));
    }

    /* The result belongs to the set, and the next read or stop changes it. */
    const reading &read()
    {
        check(tally_read(handle_, latest_.counts_.data(), latest_.qualities_.data(),
                         latest_.coverage_.data()));
        return latest_;
    }

    /* An event that got no counter is no error: its quality says so. */
    const reading &stop()
    {
        int status = PAPI_stop(handle_, nullptr);

        check(status == PAPI_ECNFLCT ? PAPI_OK : status);
        return read();
    }

    /* For the calls that have no member here, except those that add or remove events. */
    int handle() const noexcept
    {
        return handle_;
    }

  private:
    static void check(int status)
    {
        if (status < PAPI_OK)
            throw error(status);
    }

    void swap(event_set &other) noexcept
    {
        std::swap(handle_, other.handle_);
        std::swap(latest_, other.latest_);
    }

    int handle_ = PAPI_NULL;
    reading latest_;
};

} // namespace tally

#endif
