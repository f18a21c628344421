// SPDX-License-Identifier: MIT
/* Preloads the emulator into the user's command, and kills what the command leaves running. */
#include "emu/run/command.h"

#include <dirent.h>
#include <dlfcn.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "emu/card/shared.h"

/* Puts @item first in a list that is separated by colons. */
static bool prepend(const char *variable, const char *item)
{
	const char *old = getenv(variable);
	char *list;
	bool done;

	if (!old || !*old)
		return !setenv(variable, item, 1);
	if (asprintf(&list, "%s:%s", item, old) < 0)
		return false;
	done = !setenv(variable, list, 1);
	free(list);
	return done;
}

/* LD_PRELOAD has no quoting, so a path with a separator in it is replaced by a link. */
static bool preload(const char *root, const char *library)
{
	char link[PATH_MAX];

	if (!strpbrk(library, ": "))
		return prepend("LD_PRELOAD", library);
	snprintf(link, sizeof(link), "%s/%s", root, basename(library));
	return !symlink(library, link) && prepend("LD_PRELOAD", link);
}

/* If we were built with a shared ASan runtime, so was the library, and that must come first. */
static bool preload_sanitizer(void)
{
	void *entry = dlsym(RTLD_NEXT, "__asan_init");
	Dl_info runtime;

	return !entry || !dladdr(entry, &runtime) || prepend("LD_PRELOAD", runtime.dli_fname);
}

bool emu_set_environment(const char *root, const char *library)
{
	/*
	 * DEVX cannot make QPs here, nor filled keys. UCX would make its QPs with it, and on some
	 * CPUs needs a key made with it to get atomics right under relaxed ordering.
	 */
	if (setenv("UCX_IB_MLX5_DEVX_OBJECTS", "", 0) ||
	    setenv("UCX_IB_PCI_RELAXED_ORDERING", "off", 0))
		return false;
	/* The library replaces no allocator, so a program's own ASan runtime may come after it. */
	return !setenv(EMU_ENVIRONMENT, root, 1) && !setenv("SYSFS_PATH", root, 1) &&
	       prepend("ASAN_OPTIONS", "verify_asan_link_order=0") && preload(root, library) &&
	       preload_sanitizer();
}

/* A child's id cannot be reused until we reap it, so the signal cannot go astray. */
static bool kill_if_child(pid_t pid)
{
	siginfo_t info;

	return pid > 0 && !waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) &&
	       !kill(pid, SIGKILL);
}

void emu_end_children(void)
{
	DIR *processes = opendir("/proc");
	bool found = processes;

	while (found) {
		found = false;
		rewinddir(processes);
		for (const struct dirent *entry; (entry = readdir(processes));) {
			pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);

			if (kill_if_child(pid)) {
				waitpid(pid, NULL, 0);
				found = true;
			}
		}
	}
	if (processes)
		closedir(processes);
}
