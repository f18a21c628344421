#!/bin/bash
# SPDX-License-Identifier: MIT
# mlx5's requests that send nothing: on a card that offers them all, and on one that offers few.
# shellcheck source=tests/emu/common.sh
. "${top_srcdir:?}/tests/emu/common.sh"

suite=${top_builddir:?}/tests/emu/check-local

for part in blocks.c copies.c keys.c modes.c updates.c waits.c; do
	CK_RUN_CASE=$part emu 0 --family mlx5 --with signatures,crypto -- "$suite"
	holds out 'Checks: [1-9][0-9]*, Failures: 0'
done
NEWER_BLOCKS=1 CK_RUN_CASE=blocks.c emu 0 --card cx6dx --without device-per-port \
	--with multi-block-crypto,dma-copy -- "$suite"
holds out 'Checks: [1-9][0-9]*, Failures: 0'
CK_RUN_CASE=lacking.c emu 0 --card cx4lx --without device-per-port,cross-channel -- "$suite"
holds out 'Checks: [1-9][0-9]*, Failures: 0'
