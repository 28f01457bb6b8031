#define DRIVER "/driver"
#define SOURCE "/targets/source"
#define DEPTH 200
#define TICKS 30000

/* what the cases, which are the samples, expect to find */
#define SHOW(expression) say(#expression + dump(expression))
#define FAILS(expression) say(#expression + catch (expression))
