# SPDX-License-Identifier: MIT
"""Linux's drivers as a witness for libwqe: see docs/linux-check.md."""
