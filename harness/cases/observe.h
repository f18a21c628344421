/* SPDX-License-Identifier: MIT */
/* Works out what a driver other than libwqe did with a case. */
#ifndef CASES_OBSERVE_H
#define CASES_OBSERVE_H

#include "cases/snapshot.h"

/*
 * Reads two posts of the case, over 0x00 and over 0xff. Bytes of the WQE that both left alone are
 * undefined. Returns 0, or -1 if they wrote something that no part of an outcome explains.
 */
int outcome_of_snapshots(const struct queue_plan *plan, const struct snapshot snapshots[2],
			 struct outcome *outcome, struct diag *diag);

#endif
