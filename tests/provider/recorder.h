/* SPDX-License-Identifier: MIT */
/* The frame of a program that puts each line of a file to the stock providers. */
#ifndef PROVIDER_RECORDER_H
#define PROVIDER_RECORDER_H

#include <jansson.h>

/* Runs in a process of its own, which it may end with a message. */
typedef void recorder_answer(json_t *line, const char *source);

/* For the arguments SOURCE [FILE]. Returns the exit status. */
int recorder_main(int argc, char **argv, recorder_answer *answer);

void recorder_print(json_t *line);

#endif
