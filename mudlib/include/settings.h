/* The world's limits and delays. Delays are in seconds, sizes in bytes. */

#define TASK_TICKS     5000000 /* for a command, a callout, or a call into a builder's code */
#define TASK_STACK     100     /* nested calls, likewise */
#define CALLOUT_LIMIT  2000    /* pending in one object of a builder */
#define CLONE_LIMIT    2000    /* that one builder has made */

#define LINE_LIMIT     2000    /* a line of input */
#define OUTPUT_LIMIT   65536   /* a message or a reply */
#define ANSWER_LIMIT   4096    /* a name, description or reply that a thing gives */
#define ERROR_LIMIT    8192    /* the text of an error */
#define LISTING_LIMIT  20      /* items, and characters, named by one `look` */

#define PASSWORD_MIN   8
#define PASSWORD_MAX   128
#define LOGIN_ATTEMPTS 3       /* wrong or mistyped passwords on one connection */
#define LOGIN_DELAY    2.0     /* after a wrong password */
#define LOGIN_TIMEOUT  120.0   /* to finish logging in */
#define LINK_GRACE     300.0   /* that a player stays in the world after losing the link */

#define WANDER_DELAY   20.0    /* between the cat's steps */
