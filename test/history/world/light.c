/* A light-weight object that holds one place. Odd versions have another layout. */

#ifndef VERSION
#define VERSION 0
#endif
#if VERSION % 2
private string padding;
#endif

private int value;

int version() { return VERSION; }
int get() { return value; }
void set(int token) { value = token; }
