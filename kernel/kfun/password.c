/*
 * Password hashes, from libcrypt. That library chooses its method and cost by the salt, which here
 * comes from LPC code. So it only ever sees a salt that is known to name the wanted method at a
 * cost that has been paid for.
 */
#include "kernel/kfun/password.h"

#include "vm/vm.h"

#include <crypt.h>
#include <errno.h>

#define YESCRYPT_PREFIX "$y$"

enum {
    CRYPT_TICKS = 896,
    CRYPT_PASSWORD_BYTES = 8,
    CRYPT_SALT_BYTES = 2,
    YESCRYPT_COST = 5, /* cost n takes 2^(n - 1) MiB */
    YESCRYPT_MAX_COST = 8,
    YESCRYPT_TICKS_PER_MIB = 5000,
};

/* A setting with a random salt. */
static const char *new_setting(Vm *vm, const char *prefix, int cost)
{
    char *setting = vm_scratch(vm, CRYPT_GENSALT_OUTPUT_SIZE);
    if (crypt_gensalt_rn(prefix, cost, NULL, 0, setting, CRYPT_GENSALT_OUTPUT_SIZE) == NULL) {
        vm_error(vm, "Cannot make a salt: %s", strerror(errno));
    }
    return setting;
}

/* NULL if the setting is malformed. */
static String *hash(Vm *vm, const char *password, const char *setting)
{
    struct crypt_data data = {0};
    const char *result = crypt_rn(password, setting, &data, sizeof data);
    if (result == NULL && errno == ENOMEM) {
        vm_error(vm, "Out of memory for a password hash");
    }
    return result != NULL ? string_from_c(vm, result) : NULL;
}

/* DGD takes any byte for salt. This is the regular character that has the same effect there. */
static char regular_salt(unsigned char byte)
{
    static const char digits[] = "./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    if (byte < '.' || byte > 'z') {
        return digits[0];
    }
    return digits[byte <= '9' ? byte - '.' : byte <= 'Z' ? byte - 'A' + 12 : byte - 'a' + 38];
}

String *password_crypt(Vm *vm, const String *password, const String *salt)
{
    vm_charge(vm, CRYPT_TICKS);
    bool salted = salt != NULL && salt->length >= CRYPT_SALT_BYTES;
    const char *given = salted ? salt->text : new_setting(vm, "", 0);
    char setting[] = {regular_salt(given[0]), regular_salt(given[1]), '\0'};
    char key[CRYPT_PASSWORD_BYTES + 1] = {0};
    memcpy(key, password->text,
           password->length < CRYPT_PASSWORD_BYTES ? password->length : CRYPT_PASSWORD_BYTES);

    String *result = hash(vm, key, setting);
    if (result == NULL) {
        vm_error(vm, "The system's libcrypt refuses DES");
    }
    memcpy(result->text, given, CRYPT_SALT_BYTES);
    return result;
}

/* A stored hash must begin like a new setting of some cost: "$y$", the parameters and "$". */
static int yescrypt_cost(Vm *vm, const char *stored)
{
    for (int cost = 1; cost <= YESCRYPT_MAX_COST; cost++) {
        const char *model = new_setting(vm, YESCRYPT_PREFIX, cost);
        if (strncmp(stored, model, (size_t)(strrchr(model, '$') + 1 - model)) == 0) {
            return cost;
        }
    }
    vm_error(vm, "Not a yescrypt hash with a cost from 1 to %d", YESCRYPT_MAX_COST);
}

String *password_yescrypt(Vm *vm, const String *password, const String *stored)
{
    if (password->length >= CRYPT_MAX_PASSPHRASE_SIZE) {
        vm_error(vm, "Password longer than %d bytes", CRYPT_MAX_PASSPHRASE_SIZE - 1);
    }
    if (memchr(password->text, '\0', password->length) != NULL) {
        vm_error(vm, "Zero byte in password");
    }
    const char *setting =
        stored != NULL ? string_to_c(vm, stored) : new_setting(vm, YESCRYPT_PREFIX, YESCRYPT_COST);
    int cost = stored != NULL ? yescrypt_cost(vm, setting) : YESCRYPT_COST;
    vm_charge(vm, (int64_t)YESCRYPT_TICKS_PER_MIB << (cost - 1));
    vm_check_ticks(vm);

    String *result = hash(vm, string_to_c(vm, password), setting);
    if (result == NULL) {
        vm_error(vm, "Malformed yescrypt hash");
    }
    return result;
}
