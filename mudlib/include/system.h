/* Names shared by the trusted code under /sys. */

#include <settings.h>

#define DRIVER     "/sys/driver"
#define AUTO       "/sys/lib/auto"
#define SANDBOX    "/sys/lib/sandbox"
#define COMMANDS   "/sys/lib/commands"

/* Daemons: there is one of each. */
#define ACCOUNTS   "/sys/accounts"
#define CLONES     "/sys/clones"
#define ERRORS     "/sys/errors"
#define LIFECYCLE  "/sys/lifecycle"
#define PROGRAMS   "/sys/programs"
#define ROSTER     "/sys/roster"

/* These are cloned. */
#define ACCOUNT    "/sys/account"
#define CONNECTION "/sys/connection"
#define EDITOR     "/sys/editor"
#define LOGIN      "/sys/login"
#define PLAYER     "/sys/player"

/* Searched in this order for the verb of a command. */
#define EXPLORE      "/sys/commands/explore"
#define COMMAND_SETS ({ EXPLORE, "/sys/commands/talk", "/sys/commands/session", \
                        "/sys/commands/files", "/sys/commands/build", "/sys/commands/admin" })

/* Domains. The third kind is a builder's home. */
#define SYSTEM     "/sys/"
#define WORLD      "/"
#define HOME(name) ("/home/" + (name) + "/")

#define ACCOUNT_FILE(name) ("/data/accounts/" + (name) + ".account")

#define RANK_PLAYER  0
#define RANK_BUILDER 1
#define RANK_ADMIN   2
#define RANK_NAMES   ({ "player", "builder", "admin" })
