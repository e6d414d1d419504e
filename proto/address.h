/* address.h - the form of a TCP endpoint. */
#ifndef KS_ADDRESS_H
#define KS_ADDRESS_H

/* The port of tcp://HOST:PORT, where HOST may be [IPV6] and a PORT of * counts as 0. Returns -1
 * for any other text. ZeroMQ itself would take port 70000 for 4464, and 74x1 for 74. */
int ks_address_port(const char *address);
#endif
