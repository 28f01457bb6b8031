/* Checksums, digests and password hashes. Each pays for all of its input before it reads any. */
#include "kernel/kfun/password.h"
#include "vm/kfun.h"
#include "vm/vm.h"

#include <openssl/err.h>
#include <openssl/evp.h>
#include <zlib.h>

enum {
    CRC16_BYTES_PER_TICK = 4,
    CRC32_BYTES_PER_TICK = 8,
    DIGEST_BYTES_PER_TICK = 2,
    DIGEST_TICKS = 60,
};

static const struct {
    const char *name;
    const EVP_MD *(*method)(void);
} digests[] = {
    {"MD5", EVP_md5},       {"SHA1", EVP_sha1},     {"SHA224", EVP_sha224},
    {"SHA256", EVP_sha256}, {"SHA384", EVP_sha384}, {"SHA512", EVP_sha512},
};

static void charge_for(Vm *vm, const Value *parts, int count, int bytes_per_tick)
{
    int64_t ticks = 0;
    for (int i = 0; i < count; i++) {
        ticks += 1 + parts[i].string->length / bytes_per_tick;
    }
    vm_charge(vm, ticks);
    vm_check_ticks(vm);
}

KFUN(hash_crc16, "int hash_crc16(string text, string more...)",
     "The CCITT checksum of all arguments joined, with the initial value 0xffff.\n\n"
     "    hash_crc16(\"1234\", \"56789\") => 0x29b1\n")
{
    charge_for(vm, args, count, CRC16_BYTES_PER_TICK);
    uint16_t crc = UINT16_MAX;
    for (int i = 0; i < count; i++) {
        const String *part = args[i].string;
        for (uint32_t at = 0; at < part->length; at++) {
            /* Eight steps of the division by x^16 + x^12 + x^5 + 1 at once. */
            unsigned quotient = (crc >> 8) ^ (unsigned char)part->text[at];
            quotient ^= quotient >> 4;
            crc = (uint16_t)((crc << 8) ^ (quotient << 12) ^ (quotient << 5) ^ quotient);
        }
    }
    return value_int(crc);
}

KFUN(hash_crc32, "int hash_crc32(string text, string more...)",
     "The checksum that zip and PNG use, of all arguments joined. It is never negative.\n\n"
     "    hash_crc32(\"123456789\") => 0xcbf43926\n")
{
    charge_for(vm, args, count, CRC32_BYTES_PER_TICK);
    uLong crc = 0;
    for (int i = 0; i < count; i++) {
        crc = crc32(crc, (const Bytef *)args[i].string->text, args[i].string->length);
    }
    return value_int((int64_t)crc);
}

static String *digest(Vm *vm, const EVP_MD *method, const Value *parts, int count)
{
    vm_charge(vm, DIGEST_TICKS);
    charge_for(vm, parts, count, DIGEST_BYTES_PER_TICK);
    String *result = string_alloc(vm, (size_t)EVP_MD_size(method));
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool good = context != NULL && EVP_DigestInit_ex(context, method, NULL);
    for (int i = 0; good && i < count; i++) {
        good = EVP_DigestUpdate(context, parts[i].string->text, parts[i].string->length);
    }
    good = good && EVP_DigestFinal_ex(context, (unsigned char *)result->text, NULL);
    EVP_MD_CTX_free(context);
    if (!good) {
        ERR_clear_error();
        vm_error(vm, "The system's libcrypto refuses %s", EVP_MD_name(method));
    }
    return result;
}

static bool names(const String *string, const char *name)
{
    return string->length == strlen(name) && memcmp(string->text, name, string->length) == 0;
}

KFUN(hash_string, "string hash_string(string algorithm, string text, string more...)",
     "With `\"MD5\"`, `\"SHA1\"`, `\"SHA224\"`, `\"SHA256\"`, `\"SHA384\"` or `\"SHA512\"`: the "
     "raw digest of the other arguments joined.\n\n"
     "`\"yescrypt\"` is for passwords. Alone, a password is hashed with a fresh random salt, which "
     "takes 16 MiB and 80,000 ticks. To check one, pass the stored hash as third argument and "
     "compare the result with it. `\"crypt\"` is the same as [crypt](#crypt).\n\n"
     "    hash_string(\"SHA256\", \"a\", \"bc\")[.. 3] => \"\\xba\\x78\\x16\\xbf\"\n"
     "    a = hash_string(\"yescrypt\", \"open sesame\");\n"
     "    hash_string(\"yescrypt\", \"open sesame\", a) == a => 1\n"
     "    hash_string(\"md5\", \"\") => error \"Unknown hash algorithm\"\n")
{
    const String *algorithm = args[0].string;
    for (size_t i = 0; i < COUNT_OF(digests); i++) {
        if (names(algorithm, digests[i].name)) {
            return value_string(digest(vm, digests[i].method(), args + 1, count - 1));
        }
    }
    bool is_crypt = names(algorithm, "crypt");
    if (!is_crypt && !names(algorithm, "yescrypt")) {
        vm_error(vm, "Unknown hash algorithm");
    }
    if (count > 3) {
        vm_error(vm, "Too many arguments for kfun hash_string");
    }
    const String *salt = count == 3 ? args[2].string : NULL;
    return value_string((is_crypt ? password_crypt : password_yescrypt)(vm, args[1].string, salt));
}

KFUN(crypt, "string crypt(string password, varargs string salt)",
     "The old Unix password hash: 13 characters, of which the first two are the salt. A salt "
     "shorter than that is replaced by a random one. Only eight characters of the password count, "
     "so use `\"yescrypt\"` of [hash_string](#hash_string) in new code.\n\n"
     "    crypt(\"secret\", \"ab\") => \"abNANd1rDfiNc\"\n")
{
    return value_string(password_crypt(vm, args[0].string, count > 1 ? args[1].string : NULL));
}
