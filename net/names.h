/* Host names. The functions are for the loop's thread, which they never keep waiting. */
#ifndef NET_NAMES_H
#define NET_NAMES_H

#include "net/address.h"

#include <netdb.h>

/* A question that has not been answered yet. The answer comes in a later turn of the loop. */
typedef struct Lookup Lookup;

/* `addresses` is NULL if there are none, and else the callee's to give to freeaddrinfo(). */
typedef void AddressesFound(void *data, struct addrinfo *addresses);
Lookup *names_find_addresses(const char *host, int port, AddressesFound *found, void *data);

/* `name` is NULL if the address has none. */
typedef void NameFound(void *data, const char *name);
Lookup *names_find_name(const Address *address, NameFound *found, void *data);

void names_cancel(Lookup *lookup);

/* Before loop_close(), with every question cancelled. It does not wait for the name server. */
void names_close(void);

/* getaddrinfo(), with one result for each address. This one may block. */
int names_resolve(const char *host, int port, int flags, struct addrinfo **addresses);

#endif
