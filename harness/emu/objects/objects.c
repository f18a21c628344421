// SPDX-License-Identifier: MIT
/* The table of this process's verbs objects, the lock around it, and what fork() does to both. */
#include "emu/objects/objects.h"

#include <pthread.h>
#include <stdlib.h>

enum { BUCKETS = 1024, MAX_NUMBER = 0xffff };

LIST_HEAD(object_list, emu_object);

static struct object_list kinds[EMU_KINDS], buckets[EMU_KINDS][BUCKETS];

/* A busy engine relocks at once; holding the turnstile while waiting keeps it from barging. */
static pthread_mutex_t turnstile = PTHREAD_MUTEX_INITIALIZER, lock = PTHREAD_MUTEX_INITIALIZER;

/* A child's objects from before the fork: still reachable for leak checkers, but never used. */
static struct object_list inherited;

const struct emu_engine *emu_engine;

struct emu_numbers emu_numbers = {
	.qpn = 0x48,
	.pdn = 1,
	.lkey = 0x1000,
	.mw_rkey = 0x8000000,
	.key_part = 0x100,
	.neighbour_vlan = EMU_NO_VLAN,
};

/* A thread that was cancelled in one of our system calls would keep the lock for ever. */
static __thread int cancel_state;

void emu_lock(void)
{
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	pthread_mutex_lock(&turnstile);
	pthread_mutex_lock(&lock);
	pthread_mutex_unlock(&turnstile);
}

void emu_unlock(void)
{
	pthread_mutex_unlock(&lock);
	pthread_setcancelstate(cancel_state, NULL);
}

bool emu_lock_or_give_up(void)
{
	struct timespec limit;

	clock_gettime(CLOCK_REALTIME, &limit);
	limit.tv_sec++;
	return !pthread_mutex_timedlock(&lock, &limit);
}

static void before_fork(void)
{
	pthread_mutex_lock(&turnstile);
	pthread_mutex_lock(&lock);
}

static void in_parent(void)
{
	pthread_mutex_unlock(&lock);
	pthread_mutex_unlock(&turnstile);
}

static void unlink_object(struct emu_object *object)
{
	LIST_REMOVE(object, in_kind);
	LIST_REMOVE(object, in_bucket);
}

/* The parent's engine goes on serving the parent's queues, so the child must not. */
static void in_child(void)
{
	struct emu_object *object;

	if (emu_engine) {
		for (enum emu_kind kind = 0; kind < EMU_KINDS; kind++) {
			while ((object = emu_first(kind))) {
				unlink_object(object);
				LIST_INSERT_HEAD(&inherited, object, in_kind);
			}
		}
		emu_engine->forked();
	}
	in_parent();
}

__attribute__((constructor)) static void watch_forks(void)
{
	pthread_atfork(before_fork, in_parent, in_child);
}

void emu_add(void *object, enum emu_kind kind, uint32_t number, struct emu_context *context,
	     void (*release)(void *object))
{
	struct emu_object *head = object;

	head->kind = kind;
	head->number = number;
	head->context = context;
	head->release = release;
	LIST_INSERT_HEAD(&kinds[kind], head, in_kind);
	LIST_INSERT_HEAD(&buckets[kind][number % BUCKETS], head, in_bucket);
}

uint32_t emu_new_number(enum emu_kind kind)
{
	static uint32_t last[EMU_KINDS];

	/* The providers index tables with 16 bits of a number, so go beyond that only when full. */
	if (last[kind] == MAX_NUMBER)
		last[kind] = 0;
	do
		last[kind]++;
	while (emu_find(kind, last[kind], NULL));
	return last[kind];
}

void emu_use(void *object, void *used)
{
	struct emu_object **slot = ((struct emu_object *)object)->used;

	if (!used)
		return;
	while (*slot)
		slot++;
	*slot = used;
	(*slot)->users++;
}

void *emu_find(enum emu_kind kind, uint32_t number, const struct emu_context *context)
{
	struct emu_object *object = LIST_FIRST(&buckets[kind][number % BUCKETS]);

	while (object && (object->number != number || (context && object->context != context)))
		object = LIST_NEXT(object, in_bucket);
	return object;
}

void emu_destroy(void *object)
{
	struct emu_object *head = object;

	unlink_object(head);
	if (head->release)
		head->release(object);
	for (size_t i = 0; i < EMU_MAX_USED && head->used[i]; i++)
		head->used[i]->users--;
	free(object);
}

void emu_destroy_all(struct emu_context *context)
{
	for (enum emu_kind kind = 0; kind < EMU_CONTEXT; kind++) {
		for (struct emu_object *object = emu_first(kind), *next; object; object = next) {
			next = emu_next(object);
			if (object->context == context)
				emu_destroy(object);
		}
	}
	emu_destroy(context);
}

void *emu_first(enum emu_kind kind)
{
	return LIST_FIRST(&kinds[kind]);
}

void *emu_next(const void *object)
{
	return LIST_NEXT((const struct emu_object *)object, in_kind);
}
