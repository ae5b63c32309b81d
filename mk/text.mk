# Carries text through make and the shell unchanged.

comma := ,
hash := \#
empty :=
space := $(empty) $(empty)
define newline


endef

# $(call quote,TEXT): one shell word.
quote = '$(subst ','\'',$1)'

# $(call program,NAME): its path, if any. Without the ; Make 4.2 would not start a shell.
program = $(shell command -v $1;)

# $(call same,A,B): not empty where the two are equal.
same = $(and $(findstring x$1,x$2),$(findstring x$2,x$1))

# Make would expand a $ in these settings on every use, and again to export them. Freezing each at
# what was typed leaves a file name such as `$(x).png` a file name.
TEXT_SETTINGS := LABEL INPUT DEVICE ARGS QUICK KERNEL REFERENCE PREFIX DESTDIR COMMIT
$(foreach name,$(TEXT_SETTINGS),$(eval override $(name) := $$(value $(name))))

# Names this common count only on make's command line: conda's compilers export SIZE, for one.
TYPED_SETTINGS := A B OP CALL SETUP PARAMS INCLUDES VARIANT RADIUS SIZE CHANNELS BLOCK
typed = $(if $(filter command,$(origin $1)),$(value $1))
$(foreach name,$(TYPED_SETTINGS),$(eval override $(name) := $$(call typed,$(name))))
$(foreach name,$(TEXT_SETTINGS) $(TYPED_SETTINGS),$(if $(findstring $(newline),$($(name))), \
    $(error $(name) holds a line break, which make cannot pass on)))
unexport $(TEXT_SETTINGS) $(TYPED_SETTINGS)

# $(call path,TEXT): sh leaves the ~ of INPUT=~/photo.png to us.
path = $(if $(filter ~/%,$(firstword $1)),$(subst ^~/,$(HOME)/,^$1),$1)

# $(call option,--flag,TEXT): --flag=TEXT as one shell word, or nothing where TEXT is empty.
option = $(if $2,$1=$(call quote,$2))
