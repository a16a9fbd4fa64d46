#include "base/fiber.h"

#include <glib.h>
#include <sys/mman.h>

#ifdef KF_SANITIZED
#include <sanitizer/asan_interface.h>
#endif

/* Address space only: a fiber pays for the pages that it touches. */
#define STACK_SIZE (2 << 20)
#define GUARD_SIZE (64 << 10)

static kf_fiber *leaving, *entering;

/* ASan must be told of each change of stack, or it takes the new one for a wild pointer. */
static void depart(kf_fiber *from, kf_fiber *to, G_GNUC_UNUSED void **fake_stack)
{
	leaving = from;
	entering = to;
#ifdef KF_SANITIZED
	__sanitizer_start_switch_fiber(fake_stack, to->stack, to->stack_size);
#endif
	setcontext(&to->context);
}

static void arrive(G_GNUC_UNUSED void *fake_stack)
{
#ifdef KF_SANITIZED
	__sanitizer_finish_switch_fiber(fake_stack, &leaving->stack, &leaving->stack_size);
#endif
}

static void start(void)
{
	arrive(NULL);
	entering->entry();
}

void kf_fiber_init(kf_fiber *fiber, void (*entry)(void))
{
	getcontext(&fiber->context);

	char *guard = mmap(NULL, GUARD_SIZE + STACK_SIZE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
	if (guard == MAP_FAILED || mprotect(guard, GUARD_SIZE, PROT_NONE) < 0)
		g_error("out of memory for a task's stack");

	fiber->entry = entry;
	fiber->stack = fiber->context.uc_stack.ss_sp = guard + GUARD_SIZE;
	fiber->stack_size = fiber->context.uc_stack.ss_size = STACK_SIZE;
	makecontext(&fiber->context, start, 0);
}

void kf_fiber_clear(kf_fiber *fiber)
{
#ifdef KF_SANITIZED
	__asan_unpoison_memory_region(fiber->stack, STACK_SIZE);
#endif
	munmap((char *)fiber->stack - GUARD_SIZE, GUARD_SIZE + STACK_SIZE);
}

/* Not swapcontext(), which ASan intercepts to print a warning. */
void kf_fiber_switch(kf_fiber *from, kf_fiber *to)
{
	volatile bool departed = false;
	void *fake_stack = NULL;

	getcontext(&from->context);
	if (!departed) {
		departed = true;
		depart(from, to, &fake_stack);
	}
	arrive(fake_stack);
}

void kf_fiber_leave(kf_fiber *from, kf_fiber *to)
{
	depart(from, to, NULL);
}
