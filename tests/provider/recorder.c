// SPDX-License-Identifier: MIT
/* The frame of a program that puts each line of a file to the stock providers. */
#include "provider/recorder.h"

#include <err.h>
#include <errno.h>
#include <infiniband/verbs.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "emu/kernel/kernel.h"
#include "util/jsonl.h"

enum { EXIT_USAGE = 2 };

void recorder_print(json_t *line)
{
	if (jsonl_write(stdout, line) || fflush(stdout))
		err(EXIT_FAILURE, "standard output");
}

/* Each case gets a process, because some requests crash the providers. Returns 0 or -1. */
static int answer_apart(recorder_answer *answer, json_t *json, const char *source,
			struct diag *diag)
{
	pid_t child = fork();
	int status;

	if (!child) {
		/* exit() would otherwise move the shared offset of the file that is being read. */
		close_range(STDERR_FILENO + 1, ~0U, 0);
		close(STDIN_FILENO);
		answer(json, source);
		_exit(EXIT_SUCCESS);
	}
	if (child < 0 || waitpid(child, &status, 0) < 0)
		return diag_set(diag, "%s", strerror(errno));
	if (WIFSIGNALED(status))
		return diag_set(diag, "the provider crashed: %s", strsignal(WTERMSIG(status)));
	return status ? diag_set(diag, "not recorded") : 0;
}

static void start_providers(void)
{
	static const char *const tunables[] = { "MLX5_SHUT_UP_BF", "MLX5_POST_SEND_PREFER_BF",
						"MLX5_TOTAL_UUARS", "MLX5_NUM_LOW_LAT_UUARS" };

	for (size_t i = 0; i < sizeof(tunables) / sizeof(tunables[0]); i++)
		unsetenv(tunables[i]);
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	errno = emu_kernel_start();
	if (errno)
		err(EXIT_USAGE, "cannot start the fake kernel");
	/* This loads them, once for all the cases. */
	ibv_free_device_list(ibv_get_device_list(NULL));
}

int recorder_main(int argc, char **argv, recorder_answer *answer)
{
	int status = EXIT_SUCCESS, more;
	struct jsonl reader;
	struct diag diag;
	json_t *json;

	if (argc < 2 || argc > 3 || argv[1][0] == '-')
		errx(EXIT_USAGE, "usage: record SOURCE [FILE]");
	if (jsonl_open(&reader, argc > 2 ? argv[2] : "-", &diag))
		errx(EXIT_USAGE, "%s", diag.text);
	start_providers();
	while ((more = jsonl_read(&reader, &json, &diag)) > 0) {
		if (answer_apart(answer, json, argv[1], &diag)) {
			jsonl_locate(&reader, &diag);
			warnx("%s", diag.text);
			status = EXIT_FAILURE;
		}
		json_decref(json);
	}
	jsonl_close(&reader);
	if (more < 0)
		errx(EXIT_USAGE, "%s", diag.text);
	return status;
}
