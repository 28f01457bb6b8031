/*
 * Sessions as bytes, for a hotboot. The program that reads them may be newer than the one that
 * wrote them, so they open with a version, and they end with a checksum.
 */
#ifndef KERNEL_KFUN_EDITOR_ENCODING_H
#define KERNEL_KFUN_EDITOR_ENCODING_H

#include "kernel/kfun/editor/session.h"

typedef LIST_HEAD(SessionList, EditorSession) SessionList;

void sessions_encode(const SessionList *sessions, Buffer *encoded);

/* Fills an empty list. If the bytes are damaged or of another version it is false, and stays so. */
bool sessions_decode(SessionList *sessions, const Buffer *encoded);

#endif
