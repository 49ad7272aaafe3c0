#include "net/address.h"

#include <criterion/criterion.h>
#include <string.h>

static NetAddress parsed(const char *text) {
    NetAddress address;
    char again[NET_ADDRESS_TEXT_BYTES];
    cr_assert(net_address_parse(text, &address, NULL));
    cr_assert(strcmp(net_address_format(address, again), text) == 0, "%s", again);
    return address;
}

Test(address, both_families_are_read_and_written) {
    cr_assert(net_address_is_own(parsed("127.0.0.1:1")) && net_address_is_own(parsed("[::1]:65535")));
    cr_assert(net_address_is_loopback(parsed("127.9.0.2:0")) && !net_address_is_own(parsed("127.9.0.2:0")));
    cr_assert(net_address_is_wildcard(parsed("0.0.0.0:80")) && net_address_is_wildcard(parsed("[::]:80")));
    cr_assert(!net_address_is_loopback(parsed("[2001:db8::1]:80")));
    cr_assert(!net_address_parse("::1:80", &(NetAddress){0}, NULL));
}

Test(address, one_ipv6_network_counts_as_one_client) {
    uint64_t home = net_address_network(parsed("[2001:db8:0:1::1]:80"));
    cr_assert(home == net_address_network(parsed("[2001:db8:0:1:5::9]:81")));
    cr_assert(home != net_address_network(parsed("[2001:db8:0:2::1]:80")));
    cr_assert(net_address_network(parsed("192.0.2.1:80")) != net_address_network(parsed("192.0.2.2:80")));
}
