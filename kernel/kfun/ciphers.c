/*
 * encrypt() and decrypt(), with DES as their only cipher.
 *
 * A prepared key is a mark that gives its direction, then the key in its standard form. It can end
 * up in snapshots and save files, so that format stays. As in DGD, the key decides the direction,
 * whichever kfun it is then given to.
 */
#include "vm/kfun.h"
#include "vm/vm.h"

#include <openssl/err.h>
#include <openssl/evp.h>

#define ENCRYPTION_MARK "DES+"
#define DECRYPTION_MARK "DES-"

enum {
    BLOCK_SIZE = 8,
    MARK_SIZE = sizeof ENCRYPTION_MARK - 1,
    KEY_TICKS = 8,
    TICKS_PER_BYTE = 4,
};

static const String *string_argument(Vm *vm, const char *kfun, const Value *args, int index)
{
    if (args[index].tag != TAG_STRING) {
        kfun_bad_argument(vm, kfun, index + 1);
    }
    return args[index].string;
}

static String *prepare_key(Vm *vm, const char *mark, const String *key)
{
    if (key->length != BLOCK_SIZE) {
        vm_error(vm, "Wrong key length");
    }
    vm_charge(vm, KEY_TICKS);
    String *prepared = string_alloc(vm, MARK_SIZE + BLOCK_SIZE);
    memcpy(prepared->text, mark, MARK_SIZE);
    for (int i = 0; i < BLOCK_SIZE; i++) {
        prepared->text[MARK_SIZE + i] = (char)((unsigned char)key->text[i] << 1);
    }
    return prepared;
}

static bool has_mark(const String *prepared, const char *mark)
{
    return prepared->length == MARK_SIZE + BLOCK_SIZE &&
           memcmp(prepared->text, mark, MARK_SIZE) == 0;
}

static String *apply_des(Vm *vm, const String *prepared, const String *message)
{
    bool encrypting = has_mark(prepared, ENCRYPTION_MARK);
    if (!encrypting && !has_mark(prepared, DECRYPTION_MARK)) {
        vm_error(vm, "Wrong key length");
    }
    vm_charge(vm, (int64_t)message->length * TICKS_PER_BYTE);
    vm_check_ticks(vm);
    int length = (int)((message->length + BLOCK_SIZE - 1) / BLOCK_SIZE * BLOCK_SIZE);
    String *result = string_alloc(vm, (size_t)length);
    unsigned char *bytes = (unsigned char *)result->text;
    memcpy(bytes, message->text, message->length);
    memset(bytes + message->length, 0, (size_t)length - message->length);

    /* Triple DES with one key is DES, and needs no legacy provider. */
    unsigned char keys[3][BLOCK_SIZE];
    for (int i = 0; i < 3; i++) {
        memcpy(keys[i], prepared->text + MARK_SIZE, BLOCK_SIZE);
    }
    int done = 0;
    int rest = 0;
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    bool good = context != NULL &&
                EVP_CipherInit_ex(context, EVP_des_ede3_ecb(), NULL, (unsigned char *)keys, NULL,
                                  encrypting) &&
                EVP_CIPHER_CTX_set_padding(context, 0) &&
                EVP_CipherUpdate(context, bytes, &done, bytes, length) &&
                EVP_CipherFinal_ex(context, bytes + done, &rest) && done + rest == length;
    EVP_CIPHER_CTX_free(context);
    if (!good) {
        ERR_clear_error();
        vm_error(vm, "The system's libcrypto refuses DES");
    }
    return result;
}

/* Any wrong count has the one error that DGD gives for that cipher. */
static Value run_cipher(Vm *vm, const char *kfun, const char *mark, const Value *args, int count)
{
    if (string_equal(args[0].string, INTERNED("DES key"))) {
        if (count != 2) {
            vm_error(vm, "Too many arguments for kfun %s", kfun);
        }
        return value_string(prepare_key(vm, mark, string_argument(vm, kfun, args, 1)));
    }
    if (!string_equal(args[0].string, INTERNED("DES"))) {
        vm_error(vm, "Unknown cipher");
    }
    if (count != 3) {
        vm_error(vm, "Too few arguments for kfun %s", kfun);
    }
    const String *prepared = string_argument(vm, kfun, args, 1);
    return value_string(apply_des(vm, prepared, string_argument(vm, kfun, args, 2)));
}

KFUN(encrypt, "mixed encrypt(string cipher, mixed arguments...)",
     "`encrypt(\"DES key\", key)` prepares a key of 8 bytes, of which the low 7 bits count. "
     "`encrypt(\"DES\", prepared, message)` pads the message with zero bytes and encrypts each "
     "block of 8 by itself. DES is here for old mudlibs; it keeps no secret today. A key that DGD "
     "prepared must be prepared again.\n\n"
     "    a = encrypt(\"DES key\", \"12345678\");\n"
     "    encrypt(\"DES\", a, \"abcdefgh\") => \"\\x28\\x41\\x38\\xb9\\xa9\\x0e\\x5e\\xf3\"\n")
{
    return run_cipher(vm, "encrypt", ENCRYPTION_MARK, args, count);
}

KFUN(decrypt, "mixed decrypt(string cipher, mixed arguments...)",
     "The reverse of [encrypt](#encrypt), with a key prepared by `decrypt(\"DES key\", key)`. The "
     "padding stays.\n\n"
     "    a = encrypt(\"DES\", encrypt(\"DES key\", \"12345678\"), \"secret\");\n"
     "    decrypt(\"DES\", decrypt(\"DES key\", \"12345678\"), a) => \"secret\\0\\0\"\n")
{
    return run_cipher(vm, "decrypt", DECRYPTION_MARK, args, count);
}
