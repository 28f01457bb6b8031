/* Socket addresses: their size, order and text. */
#include "net/address.h"

#include <string.h>
#include <uv.h>

Address address_from(const struct sockaddr *address, socklen_t length)
{
    Address copy = {.v6 = {0}};
    memcpy(&copy, address, length < sizeof copy ? length : sizeof copy);
    return copy;
}

socklen_t address_length(const Address *address)
{
    return address->any.sa_family == AF_INET6 ? sizeof address->v6 : sizeof address->v4;
}

void address_format(const Address *address, char text[ADDRESS_TEXT_SIZE])
{
    text[0] = '\0';
    uv_ip_name(&address->any, text, ADDRESS_TEXT_SIZE);
}

int address_compare_hosts(const Address *left, const Address *right)
{
    if (left->any.sa_family != right->any.sa_family) {
        return left->any.sa_family - right->any.sa_family;
    }
    return left->any.sa_family == AF_INET6
               ? memcmp(&left->v6.sin6_addr, &right->v6.sin6_addr, sizeof left->v6.sin6_addr)
               : memcmp(&left->v4.sin_addr, &right->v4.sin_addr, sizeof left->v4.sin_addr);
}

static int port_of(const Address *address)
{
    return address->any.sa_family == AF_INET6 ? address->v6.sin6_port : address->v4.sin_port;
}

int address_compare(const Address *left, const Address *right)
{
    int order = address_compare_hosts(left, right);
    return order != 0 ? order : port_of(left) - port_of(right);
}

bool address_is_loopback(const Address *address)
{
    return address->any.sa_family == AF_INET6
               ? IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr)
               : ntohl(address->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}
