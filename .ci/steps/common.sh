# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# What the steps share. They start at the top of the tree.
set -euo pipefail

top=$PWD
: "${BUILD:?}" "${SCRATCH:?}"
export VERBOSE=1 # Automake shows the logs of the tests that fail

# skip REASON: the step cannot run.
skip() {
	echo "SKIP: $*"
	exit 77
}

# nothing_skipped FOLDER: after "make check" there.
nothing_skipped() {
	grep -qE '^# SKIP: +0$' "$1/test-suite.log" ||
		skip "make check left out: $(sed -n 's/^SKIP: //p' "$1/test-suite.log" | xargs)"
}

# check_build TARGET CONFIGURE-ARGUMENT...: tests in a build of their own. They wait for half of
# their time, so it takes two at once to use one CPU.
check_build() {
	cd "$SCRATCH"
	"$top/configure" -q --enable-werror --disable-static --disable-dependency-tracking "${@:2}"
	make -s -j2 "$1"
	nothing_skipped .
}

# as_user COMMAND...: without root's rights, and at home in $SCRATCH.
as_user() {
	if [ "$(id -u)" -ne 0 ]; then
		"$@"
		return
	fi
	chown -R nobody: "$SCRATCH"
	setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups \
		env HOME="$SCRATCH" PATH=/usr/local/bin:/usr/bin:/bin "$@"
}

# make_in_copy ARGUMENT...: for targets that add a little to $BUILD, which other steps are using.
# The copy lies beside it, since a build may know the source by a relative path.
make_in_copy() {
	copy=$(mktemp -d "$BUILD.XXXXXX")
	trap 'rm -rf "$copy"' EXIT
	cp -a "$BUILD/." "$copy"
	make -s -C "$copy" abs_top_builddir="$copy" "$@"
}
