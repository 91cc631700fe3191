#include "support/test.h"
#include "support/trees.h"

#include <linux/sockios.h>
#include <net/if.h>
#include <netinet/in.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { PAYLOAD = 500, IP_AND_UDP_HEADERS = 28 };

#define TABLE "/proc/net/dev=Inter-|   Receive |  Transmit\n face |bytes    packets|bytes\n"
/* Takes the bytes received. Each other field is its column's number. */
#define ROW(name) name ": %lld 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16\n"

static void control_loopback(unsigned long request, struct ifreq settings)
{
    int fd = socket(AF_INET, SOCK_DGRAM, 0);

    memcpy(settings.ifr_name, "lo", sizeof "lo");
    CHECK_OK(ioctl(fd, request, &settings));
    close(fd);
}

/* Nobody else's packets pass through a new namespace. */
static void need_own_network(void)
{
    if (unshare(CLONE_NEWNET) != 0 && unshare(CLONE_NEWUSER | CLONE_NEWNET) != 0)
        SKIP("the test may not make a network namespace");
    control_loopback(SIOCSIFFLAGS, (struct ifreq){.ifr_flags = IFF_UP});
    need_component("net");
}

static void send_to_self(long long count)
{
    struct sockaddr_in self = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct sockaddr *address = (struct sockaddr *)&self;
    socklen_t size = sizeof self;
    int fd = socket(AF_INET, SOCK_DGRAM, 0);
    char payload[PAYLOAD] = "";

    CHECK(bind(fd, address, size) == 0 && getsockname(fd, address, &size) == 0);
    while (count-- > 0) {
        CHECK_EQ(sendto(fd, payload, PAYLOAD, 0, address, size), PAYLOAD);
        CHECK_EQ(recv(fd, payload, PAYLOAD, 0), PAYLOAD);
    }
    close(fd);
}

TEST(known_traffic_on_loopback_is_exact)
{
    long long values[5];

    need_own_network();
    send_to_self(3);
    int set = new_set(EVENTS("net:::lo:rx:bytes", "net:::lo:tx:bytes", "net:::lo:rx:packets",
                             "NET:::LO:TX:Packets", "net:::lo:rx:errors"));
    count_work(set, send_to_self, 40, values);
    CHECK_EQ(values[0], 40LL * (PAYLOAD + IP_AND_UDP_HEADERS));
    CHECK_EQ(values[1], values[0]);
    CHECK_EQ(values[2], 40);
    CHECK_EQ(values[3], 40);
    CHECK_EQ(values[4], 0);
}

TEST(a_real_interface_that_goes_away_spares_the_other_values)
{
    enum tally_quality qualities[2];
    long long values[2];

    skip_under_qemu_user("qemu-user cannot rename an interface");
    need_own_network();
    int set = new_set(EVENTS("net:::lo:rx:bytes", FAULTS));
    CHECK_OK(PAPI_start(set));
    touch_pages(300);
    control_loopback(SIOCSIFFLAGS, (struct ifreq){.ifr_flags = 0});
    control_loopback(SIOCSIFNAME, (struct ifreq){.ifr_newname = "gone"});
    CHECK_ERROR(tally_read(set, values, qualities, NULL), PAPI_ECLOST);
    CHECK_CONTAINS(tally_last_error(), "interface is gone");
    CHECK_EQ(qualities[0], TALLY_NOT_COUNTED);
    CHECK_EQ(qualities[1], TALLY_EXACT);
    CHECK_ERROR(PAPI_stop(set, values), PAPI_ECLOST);
    CHECK_FAULTS(values[1], 300);
    CHECK_EQ(state_of(set), PAPI_STOPPED);
}

static void control(unsigned long request, const char *name, struct ifreq settings)
{
    int fd = socket(AF_INET, SOCK_DGRAM, 0);

    snprintf(settings.ifr_name, sizeof settings.ifr_name, "%s", name);
    if (ioctl(fd, request, &settings) != 0)
        SKIP("the test cannot make a bridge");
    close(fd);
}

/* The totals of both are 0, so only its identity tells. */
TEST(an_interface_that_is_replaced_between_two_reads_has_no_value)
{
    long long value;

    skip_under_qemu_user("qemu-user cannot make an interface");
    need_own_network();
    control(SIOCBRADDBR, "bridge", (struct ifreq){0});
    int set = new_set(EVENTS("net:::bridge:tx:bytes"));
    CHECK_OK(PAPI_start(set));
    control(SIOCBRDELBR, "bridge", (struct ifreq){0});
    control(SIOCBRADDBR, "bridge", (struct ifreq){0});
    CHECK_ERROR(PAPI_stop(set, &value), PAPI_ECLOST);
    CHECK_OK(PAPI_start(set));
    CHECK_EQ(read_first(set), 0);
}

static void use_table(void)
{
    use_tree(EVENTS(TABLE));
    change_tree(TABLE ROW("  eth0") ROW("ib0.8001"), 100LL, 1LL << 40);
    need_component("net");
}

TEST(each_name_is_its_column)
{
    static const char *const columns[] = {
        "rx:bytes",      "rx:packets",   "rx:errors",  "rx:dropped",   "rx:fifo",   "rx:frame",
        "rx:compressed", "rx:multicast", "tx:bytes",   "tx:packets",   "tx:errors", "tx:dropped",
        "tx:fifo",       "tx:colls",     "tx:carrier", "tx:compressed"};
    long long values[LENGTH(columns)];
    char name[64];
    int matches;

    use_table();
    int set = empty_set();
    for (int i = 0; i < LENGTH(columns); i++) {
        snprintf(name, sizeof name, "net:::eth0:%s", columns[i]);
        CHECK_OK(PAPI_add_named_event(set, name));
    }
    CHECK_EQ(count_listed("net", "net:::ib0.8001:tx:colls", &matches), 32);
    CHECK_EQ(matches, 1);
    CHECK_OK(PAPI_start(set));
    change_tree(TABLE "eth0:101 4 6 8 10 12 14 16 18 20 22 24 26 28 30 32");
    CHECK_OK(PAPI_stop(set, values));
    for (int i = 0; i < LENGTH(columns); i++)
        CHECK_EQ(values[i], i + 1);
}

TEST(an_interface_that_returns_has_no_value_until_the_next_start)
{
    long long values[2];

    use_table();
    int set = new_set(EVENTS("net:::eth0:rx:bytes", "net:::ib0.8001:rx:bytes"));
    CHECK_OK(PAPI_start(set));
    change_tree(TABLE ROW("ib0.8001"), (1LL << 40) + 5);
    CHECK_ERROR(PAPI_read(set, values), PAPI_ECLOST);
    CHECK_EQ(values[1], 5);
    change_tree(TABLE ROW("eth0") ROW("ib0.8001"), 900LL, (1LL << 40) + 6);
    CHECK_ERROR(PAPI_stop(set, values), PAPI_ECLOST);
    CHECK(values[0] == 0 && values[1] == 6);

    CHECK_OK(PAPI_start(set));
    change_tree(TABLE ROW("eth0") ROW("ib0.8001"), 950LL, (1LL << 40) + 6);
    CHECK_EQ(read_first(set), 50);
}

TEST(counters_that_begin_anew_give_an_error_and_not_a_negative_count)
{
    long long value;

    use_table();
    int set = new_set(EVENTS("net:::eth0:rx:bytes"));
    CHECK_OK(PAPI_start(set));
    change_tree(TABLE ROW("eth0"), 3LL);
    CHECK_ERROR(PAPI_read(set, &value), PAPI_ECLOST);
    CHECK_EQ(value, 0);
}

TEST(counters_that_begin_anew_while_the_set_is_stopped_harm_nothing)
{
    long long values[2];

    use_table();
    int set = new_set(EVENTS(FAULTS, "net:::eth0:rx:bytes"));
    restart_often(set);
    change_tree(TABLE ROW("eth0"), 3LL);
    CHECK_OK(PAPI_start(set));
    change_tree(TABLE ROW("eth0"), 10LL);
    CHECK_OK(PAPI_stop(set, values));
    CHECK_EQ(values[1], 7);
}

TEST(wrong_names_and_a_missing_table_are_explained)
{
    use_table();
    int set = empty_set();
    CHECK_ERROR(PAPI_add_named_event(set, "net:::eth9:rx:bytes"), PAPI_ENOEVNT);
    CHECK_CONTAINS(tally_last_error(), "no network interface \"eth9\"");
    CHECK_ERROR(PAPI_add_named_event(set, "net:::eth0"), PAPI_ENOEVNT);
    CHECK_CONTAINS(tally_last_error(), "net:::lo:rx:bytes");
    PAPI_shutdown();
    change_tree("/proc/net/dev");
    CHECK_CONTAINS(reason_of_component("net"), "/proc/net/dev cannot be read");
}
