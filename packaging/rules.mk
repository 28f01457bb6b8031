# Installing, included by the Makefile; see docs/installing.md.
PREFIX ?= /usr/local
PROGRAM ?= hydra
VERSION := $(shell sed -n 's/^.define HYDRA_VERSION "\(.*\)"/\1/p' config/command_line.h)

# `hydra --init` finds its model here, beside the folder of the program.
MODEL := share/hydra-lpc
MANUAL := share/man/man1/$(PROGRAM).1
UNIT := lib/systemd/system/hydra-lpc.service
DOCS := share/doc/hydra-lpc
TARGET := $(DESTDIR)$(PREFIX)
FILL = sed -e 's|@PROGRAM@|$(PROGRAM)|g' -e 's|@PREFIX@|$(PREFIX)|g' -e 's|@VERSION@|$(VERSION)|g'

.PHONY: install uninstall deb

# The shipped world, without the accounts, homes and headers that running it leaves in the checkout.
PRIVATE := $(patsubst %/,mudlib%,$(shell grep '^/' mudlib/.gitignore)) mudlib/include/server/*.h
MODEL_FILES := hydra.conf.example \
	$(sort $(shell find mudlib $(PRIVATE:%=-path '%' -prune -o) -type f -print))

all: build/$(MODEL)/hydra.conf.example
build/model-files: FORCE
	@$(call REMEMBER,$(MODEL_FILES))
build/$(MODEL)/hydra.conf.example: $(MODEL_FILES) build/model-files
	@rm -rf $(@D) && mkdir -p $(@D)
	@cp --parents $(MODEL_FILES) $(@D) && chmod -R u=rwX,go=rX $(@D)

install: all
	install -D $(OUT)/hydra "$(TARGET)/bin/$(PROGRAM)"
	install -d "$(TARGET)/$(MODEL)" "$(TARGET)/$(dir $(MANUAL))" "$(TARGET)/$(dir $(UNIT))"
	rm -rf "$(TARGET)/$(MODEL)/mudlib"
	cp -R --preserve=mode build/$(MODEL)/* "$(TARGET)/$(MODEL)"
	install -D -m 644 -t "$(TARGET)/$(DOCS)" docs/*.*
	$(FILL) packaging/hydra.1 >"$(TARGET)/$(MANUAL)"
	$(FILL) packaging/hydra-lpc.service >"$(TARGET)/$(UNIT)"
	chmod 644 "$(TARGET)/$(MANUAL)" "$(TARGET)/$(UNIT)"

uninstall:
	rm -f "$(TARGET)/bin/$(PROGRAM)" "$(TARGET)/$(MANUAL)" "$(TARGET)/$(UNIT)"
	rm -rf "$(TARGET)/$(MODEL)" "$(TARGET)/$(DOCS)"

# Debian's unrelated package hydra owns that name in /usr/bin and among the manual pages.
deb:
	@tools/packages check build deb
	@rm -rf build/deb
	@$(MAKE) install DESTDIR=build/deb/debian/hydra-lpc PREFIX=/usr PROGRAM=hydra-lpc
	@packaging/make-deb build/deb $(VERSION)
