/* Stacks, and switching between them. Only task.c uses this. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <ucontext.h>

/* A zeroed fiber stands for the thread's own stack. */
typedef struct {
	ucontext_t context;
	const void *stack;
	size_t stack_size;
	void (*entry)(void);
} kf_fiber;

/* ENTRY runs at the first switch to the fiber. It must end in kf_fiber_leave(). */
void kf_fiber_init(kf_fiber *fiber, void (*entry)(void));
void kf_fiber_clear(kf_fiber *fiber);

/* Returns when something switches back to FROM. */
void kf_fiber_switch(kf_fiber *from, kf_fiber *to);
/* The last switch away from FROM. */
void kf_fiber_leave(kf_fiber *from, kf_fiber *to);
