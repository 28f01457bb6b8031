/* settings.h is written for each run by workload.py. */
#include "/include/settings.h"

#define DRIVER "/driver"
#define PLACES 9
#define STEP (-1) /* as the fuel of a callout: it is an actor's next step */
#define DELAY 0.002
