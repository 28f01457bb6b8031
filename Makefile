# VARIANT chooses the flags and the folder under build/: release, debug, asan, tsan or stress.
VARIANT ?= release
OUT := build/$(VARIANT)
PACKAGES := libuv libtelnet libcrypto libcrypt zlib sqlite3

FLAGS_release := -O2 -g -flto=auto -DNDEBUG
FLAGS_debug := -Og -g
FLAGS_asan := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
FLAGS_tsan := -O1 -g -fsanitize=thread
FLAGS_stress := $(FLAGS_asan) -DHYDRA_COLLECT_ALWAYS
LIBS_release := -lmimalloc

CPPFLAGS += -I. -I$(OUT) -D_GNU_SOURCE
CFLAGS += -std=gnu11 -Wall -Wextra -Werror -pthread $(FLAGS_$(VARIANT))
LDLIBS += $(LIBS_$(VARIANT)) $(shell pkg-config --libs $(PACKAGES)) -lm

SOURCES := $(shell find config vm compiler net kernel -name '*.c' 2>/dev/null | sort)
PARSERS := $(patsubst %.y,$(OUT)/%.tab.c,$(wildcard compiler/*.y))
SCANNERS := $(patsubst %.l,$(OUT)/%.yy.c,$(wildcard compiler/*.l))
OBJECTS := $(SOURCES:%.c=$(OUT)/%.o) $(PARSERS:.c=.o) $(SCANNERS:.c=.o)

all: $(OUT)/hydra

$(OUT)/hydra: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(OUT)/%.o: %.c | $(PARSERS) $(SCANNERS)
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(OUT)/%.o: $(OUT)/%.c | $(PARSERS) $(SCANNERS)
	$(CC) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(OUT)/%.tab.c: %.y
	@mkdir -p $(@D)
	bison -Wall -Werror -d -o $@ $<

$(OUT)/%.yy.c: %.l
	@mkdir -p $(@D)
	flex --header-file=$(@:.c=.h) -o $@ $<

.SECONDARY:
-include $(OBJECTS:.o=.d)
