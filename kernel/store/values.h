/*
 * Values as bytes (docs/snapshot_format.md). A handle gets a number where it is first met, and its
 * contents follow after the roots, in the order of those numbers. So aliases and cycles are kept,
 * and depth costs no C stack.
 *
 * An object's callouts are a record apart, whose numbers go on from those of its variables.
 */
#ifndef KERNEL_STORE_VALUES_H
#define KERNEL_STORE_VALUES_H

#include "kernel/objects.h"
#include "kernel/store/wire.h"
#include "vm/table.h"

typedef enum ValueCode {
    CODE_NIL = 0,
    CODE_INT = 1,
    CODE_FLOAT = 2,
    CODE_STRING = 3,
    CODE_OBJECT = 4,
    CODE_ARRAY = 5,
    CODE_MAPPING = 6,
    CODE_LIGHT = 7,
    CODE_NAME = 8,            /* an interned string */
    CODE_NUMBERED_STRING = 9, /* a long one */
    CODE_AGAIN = 10,          /* by its number within this record */
    CODE_IN_OBJECT = 11,      /* in callouts: by its number in the object's record */
} ValueCode;

typedef VECTOR(Value) ValueList;

/* Reads a pending object as it was at the cut. All zeroes is a new one. */
typedef struct Encoder {
    Buffer *out;
    uint32_t slot;
    Table numbers;
    ValueList numbered;
    size_t first;  /* the number with which this record started */
    size_t filled; /* those below have had their contents written */
    bool joined;   /* it has used a number below `first` */
} Encoder;

/* Starts on another object, and then on each of its records. */
void encoder_aim(Encoder *encoder, uint32_t slot, Buffer *out);
void encoder_start_record(Encoder *encoder);

void encode_value(Encoder *encoder, Value value);

/* Ends a record, with the contents of all that its values reach. */
void encode_contents(Encoder *encoder);

/* A whole record of an object's variables. */
void encode_object(Encoder *encoder, uint64_t life, const Body *variables);
void encoder_free(Encoder *encoder);

/* Makes committed values for one object. All zeroes but `pool` is a new one. */
typedef struct Decoder {
    Pool *pool;
    Wire in;
    uint32_t slot;
    Heap heap; /* the new cells, for the caller to take or retire */
    ValueList numbered;
    size_t first, filled;
} Decoder;

void decoder_aim(Decoder *decoder, uint32_t slot);
void decoder_start_record(Decoder *decoder, const Buffer *bytes);

/* Both fail `in` on damage. A handle has no body until its contents have been decoded. */
Value decode_value(Decoder *decoder);
void decode_contents(Decoder *decoder);

/* The variables of a live object, or NULL and no cells if the record is damaged. */
Body *decode_object(Decoder *decoder, const Buffer *bytes);

#endif
