/* Salted hashes of passwords, for hash_string(). A NULL `salt` or `stored` asks for a random salt.
 */
#ifndef KERNEL_KFUN_PASSWORD_H
#define KERNEL_KFUN_PASSWORD_H

#include "vm/value.h"

String *password_crypt(Vm *vm, const String *password, const String *salt);
String *password_yescrypt(Vm *vm, const String *password, const String *stored);

#endif
