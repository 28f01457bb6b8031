/* IPv4 and IPv6 socket addresses. */
#ifndef NET_ADDRESS_H
#define NET_ADDRESS_H

#include <netinet/in.h>
#include <stdbool.h>
#include <sys/socket.h>

typedef union Address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} Address;

enum {
    ADDRESS_TEXT_SIZE = INET6_ADDRSTRLEN
};

Address address_from(const struct sockaddr *address, socklen_t length);
socklen_t address_length(const Address *address);

/* The host in digits, without the port. */
void address_format(const Address *address, char text[ADDRESS_TEXT_SIZE]);

/* Negative, zero or positive; the first leaves the ports out. */
int address_compare_hosts(const Address *left, const Address *right);
int address_compare(const Address *left, const Address *right);

bool address_is_loopback(const Address *address);

#endif
