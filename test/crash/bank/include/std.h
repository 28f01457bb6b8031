#include <status.h>
#include <type.h>

#define BANK find_object("/bank")
