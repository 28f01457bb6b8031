/*
 * Generates the include files. Their names and values are DGD's, since mudlibs rely on them.
 * They only define macros, so each may be included any number of times.
 *
 * A file that is already right is left alone, so a world can start from a read-only tree.
 */
#include "kernel/headers.h"

#include "kernel/path.h"
#include "kernel/server.h"
#include "vm/kfun.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define DEFINE(name, value, meaning) "# define " #name "\t" #value "\t/* " meaning " */\n"

/* clang-format off */
static const char status_h[] =
    DEFINE(ST_VERSION, 0, "the server's version")
    DEFINE(ST_STARTTIME, 1, "when the world first started")
    DEFINE(ST_BOOTTIME, 2, "when the server last started")
    DEFINE(ST_UPTIME, 3, "seconds that the world has run")
    DEFINE(ST_SWAPSIZE, 4, "the configured swap_size")
    DEFINE(ST_SWAPUSED, 5, "sectors of it in use")
    DEFINE(ST_SECTORSIZE, 6, "the configured sector_size")
    DEFINE(ST_SWAPRATE1, 7, "objects that left memory in the past minute")
    DEFINE(ST_SWAPRATE5, 8, "the same for five minutes")
    DEFINE(ST_SMEMSIZE, 9, "bytes held for lasting data")
    DEFINE(ST_SMEMUSED, 10, "those in use")
    DEFINE(ST_DMEMSIZE, 11, "bytes held for changing data")
    DEFINE(ST_DMEMUSED, 12, "those in use")
    DEFINE(ST_OTABSIZE, 13, "the limit on objects")
    DEFINE(ST_NOBJECTS, 14, "objects that exist")
    DEFINE(ST_COTABSIZE, 15, "the limit on callouts")
    DEFINE(ST_NCOSHORT, 16, "pending callouts with a short delay")
    DEFINE(ST_NCOLONG, 17, "other pending callouts")
    DEFINE(ST_UTABSIZE, 18, "the limit on connections")
    DEFINE(ST_ETABSIZE, 19, "the limit on editors")
    DEFINE(ST_STRSIZE, 20, "the longest string")
    DEFINE(ST_ARRAYSIZE, 21, "the largest array or mapping")
    DEFINE(ST_STACKDEPTH, 22, "calls left under rlimits, or -1")
    DEFINE(ST_TICKS, 23, "ticks left under rlimits, or -1")
    DEFINE(ST_DATAGRAMPORTS, 24, "the numbers of the datagram ports")
    DEFINE(ST_TELNETPORTS, 25, "the numbers of the telnet ports")
    DEFINE(ST_BINARYPORTS, 26, "the numbers of the binary ports")
    DEFINE(ST_NUSERS, 27, "open connections of all kinds")
    "\n/* status(object) */\n"
    DEFINE(O_COMPILETIME, 0, "when its program was compiled")
    DEFINE(O_PROGSIZE, 1, "bytes of its program")
    DEFINE(O_DATASIZE, 2, "how many variables it has")
    DEFINE(O_NSECTORS, 3, "its size in sectors")
    DEFINE(O_CALLOUTS, 4, "its pending callouts")
    DEFINE(O_INDEX, 5, "tells its master from others of that name")
    DEFINE(O_UNDEFINED, 6, "functions declared and never defined, by program")
    DEFINE(O_SPECIAL, 7, "whether it has a connection or an editor")
    "\n/* Each of status(object)[O_CALLOUTS] */\n"
    DEFINE(CO_HANDLE, 0, "for remove_call_out()")
    DEFINE(CO_FUNCTION, 1, "the function to be called")
    DEFINE(CO_DELAY, 2, "the time left")
    DEFINE(CO_FIRSTXARG, 3, "where the arguments begin");

static const char type_h[] =
    DEFINE(T_NIL, 0, "also a destructed object")
    DEFINE(T_INT, 1, "64 bits")
    DEFINE(T_FLOAT, 2, "an IEEE double")
    DEFINE(T_STRING, 3, "bytes")
    DEFINE(T_OBJECT, 4, "persistent or light-weight")
    DEFINE(T_ARRAY, 5, "of any type")
    DEFINE(T_MAPPING, 6, "keys and values");

static const char limits_h[] =
    DEFINE(CHAR_BIT, 8, "a character is a byte")
    DEFINE(CHAR_MIN, 0, "the least character")
    DEFINE(CHAR_MAX, 255, "the greatest character")
    DEFINE(INT_MIN, 0x8000000000000000, "the least int")
    DEFINE(INT_MAX, 9223372036854775807, "the greatest int");

static const char float_h[] =
    DEFINE(FLT_RADIX, 2, "the base of the exponent")
    DEFINE(FLT_ROUNDS, 1, "results go to the nearest float")
    DEFINE(FLT_EPSILON, 2.220446049250313E-16, "from 1.0 to the next float")
    DEFINE(FLT_DIG, 15, "decimal digits that survive")
    DEFINE(FLT_MANT_DIG, 53, "bits in the mantissa")
    DEFINE(FLT_MIN, 2.2250738585072014E-308, "the least normal float above 0")
    DEFINE(FLT_MIN_EXP, (-1021), "its exponent from frexp()")
    DEFINE(FLT_MIN_10_EXP, (-307), "the least normal power of ten")
    DEFINE(FLT_MAX, 1.7976931348623157E+308, "the greatest float")
    DEFINE(FLT_MAX_EXP, 1024, "its exponent from frexp()")
    DEFINE(FLT_MAX_10_EXP, 308, "the greatest power of ten");

static const char trace_h[] =
    DEFINE(TRACE_OBJNAME, 0, "the object that was called")
    DEFINE(TRACE_PROGNAME, 1, "the program that defines the function")
    DEFINE(TRACE_FUNCTION, 2, "the function's name")
    DEFINE(TRACE_LINE, 3, "the line being executed")
    DEFINE(TRACE_EXTERNAL, 4, "1 unless it was a local call")
    DEFINE(TRACE_FIRSTARG, 5, "where the arguments begin");

static const char connect_h[] =
    DEFINE(CONNECT_FAILURE, 0, "any other cause")
    DEFINE(CONNECT_REFUSED, 1, "nothing listens there")
    DEFINE(CONNECT_HOST_UNREACH, 2, "no route to the host")
    DEFINE(CONNECT_NET_UNREACH, 3, "no route to its network")
    DEFINE(CONNECT_TIMEOUT, 4, "no answer in time");

static const char algorithms_h[] =
    "\n/* The first arguments of encrypt(), decrypt() and hash_string() */\n"
    "# define ENCRYPT_CIPHERS\t\"DES\", \"DES key\"\n"
    "# define DECRYPT_CIPHERS\t\"DES\", \"DES key\"\n"
    "# define HASH_ALGORITHMS\t\"MD5\", \"SHA1\", \"SHA224\", \"SHA256\", \"SHA384\", \"SHA512\", "
    "\"crypt\", \"yescrypt\"\n";
/* clang-format on */

/* DGD counts these as operators, and gives them no macro. */
static bool is_operator(const Kfun *kfun)
{
    static const char *const operators[] = {"call_other", "call_trace", "status", "strlen"};
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        if (strcmp(kfun->name, operators[i]) == 0) {
            return true;
        }
    }
    return false;
}

static void list_kfuns(Buffer *text)
{
    for (const Kfun *kfun = kfun_declarations; kfun != NULL; kfun = kfun->next) {
        if (kfun->hidden || is_operator(kfun)) {
            continue;
        }
        buffer_printf(text, "# define KF_");
        for (const char *c = kfun->name; *c != '\0'; c++) {
            *VECTOR_ADD(*text) = (char)toupper((unsigned char)*c);
        }
        buffer_printf(text, "\t%d\n", kfun->version);
    }
}

typedef struct Header {
    const char *name;
    const char *subject;
    void (*generate)(Buffer *text); /* what precedes the fixed text, or NULL */
    const char *fixed;
} Header;

static const Header headers[] = {
    {"status.h", "The fields of status()", NULL, status_h},
    {"type.h", "The results of typeof()", NULL, type_h},
    {"limits.h", "The ranges of characters and ints", NULL, limits_h},
    {"float.h", "The range and precision of floats", NULL, float_h},
    {"trace.h", "The fields of each frame of call_trace()", NULL, trace_h},
    {"connect.h", "The causes that unconnected() is given", NULL, connect_h},
    {"kfun.h", "The kfuns of this server, each with its version", list_kfuns, algorithms_h},
};

static void header_text(const Header *header, Buffer *text)
{
    buffer_printf(text, "/* %s. hydra writes this file when it starts: edits are lost. */\n\n",
                  header->subject);
    if (header->generate != NULL) {
        header->generate(text);
    }
    buffer_printf(text, "%s", header->fixed);
}

static bool file_holds(const char *path, const Buffer *text)
{
    size_t length = 0;
    char *present = path_read(path, text->count, &length);
    bool same =
        present != NULL && length == text->count && memcmp(present, text->items, length) == 0;
    free(present);
    return same;
}

/* Returns 0, or the number of the error. */
static int update_file(const char *name, const Buffer *text)
{
    char path[PATH_SIZE];
    if (path_normalize(name, strlen(name), path) != PATH_OK) {
        return ENAMETOOLONG;
    }
    if (file_holds(path, text)) {
        return 0;
    }
    int file = path_open(path, O_WRONLY | O_CREAT | O_TRUNC, NULL);
    if (file < 0) {
        return errno;
    }
    int error = path_write_at(file, text->items, text->count, 0) ? 0 : errno;
    return close(file) != 0 && error == 0 ? errno : error;
}

bool headers_write(const Config *config)
{
    int error = 0;
    for (size_t i = 0; i < COUNT_OF(headers) && error == 0; i++) {
        Buffer name = {0};
        Buffer text = {0};
        buffer_printf(&name, "%s/%s", config->include_dirs.items[0], headers[i].name);
        header_text(&headers[i], &text);
        error = update_file(buffer_text(&name), &text);
        if (error != 0) {
            server_log("include_dirs: cannot write \"%s\" in %s: %s", name.items, config->directory,
                       strerror(error));
        }
        VECTOR_FREE(name);
        VECTOR_FREE(text);
    }
    return error == 0;
}
