/*
 * The one header that a kflow plugin needs. docs/plugins.md is the guide.
 *
 * A plugin is a shared object that offers tools. A tool takes a JSON object and returns one. It
 * runs in a confined worker process and reaches the world through the functions below.
 *
 * Ownership: a const pointer is lent for the length of the call. A json_t that is not const is a
 * new reference and passes to whoever receives it.
 *
 * Errors: a function that fails returns NULL or false and leaves its reason in the call. A tool
 * that then returns NULL ends with that reason. One that returns results has handled it.
 *
 * Compatibility: structs only grow at the end and functions are only added, so a compiled plugin
 * keeps working with every later kflow.
 */
#ifndef KFLOW_PLUGIN_H
#define KFLOW_PLUGIN_H

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KFLOW_ABI 1
#define KFLOW_API __attribute__((visibility("default")))
#define KFLOW_PRINTF(FORMAT) __attribute__((format(printf, FORMAT, (FORMAT) + 1)))

/* One call of one tool. */
typedef struct kflow_call kflow_call;

/*
 * Describing tools
 */

/* A field's type is one of the first seven, with any of the rest ORed in. */
enum {
	KFLOW_ANY,
	KFLOW_STRING,
	KFLOW_INT,
	KFLOW_NUMBER,
	KFLOW_BOOL,
	KFLOW_OBJECT,
	KFLOW_PATH, /* a string that names a file or folder of the user's; see KFLOW_NEEDS_INPUTS */

	KFLOW_LIST = 1 << 8,
	KFLOW_OPTIONAL = 1 << 9,
};

typedef struct kflow_field {
	const char *name;
	uint32_t type;
	const char *doc;
	const char *const *choices;       /* of a string: KFLOW_CHOICES(...) */
	const struct kflow_field *fields; /* of an object: KFLOW_FIELDS(...); NULL allows any */
} kflow_field;

/* KFLOW_FIELD(name, type, doc), then perhaps `.choices = ...` or `.fields = ...`. */
#define KFLOW_FIELD(NAME, TYPE, ...)                               \
	{                                                          \
		.name = (NAME), .type = (TYPE), .doc = __VA_ARGS__ \
	}
#define KFLOW_FIELDS(...) ((const kflow_field[]){ __VA_ARGS__, { .name = NULL } })
#define KFLOW_CHOICES(...) ((const char *const[]){ __VA_ARGS__, NULL })

enum {
	/* It makes no edits, although its plugin may. Such calls run side by side. */
	KFLOW_TOOL_READ_ONLY = 1 << 0,
	/* It only fills a cache, so any plugin may have it called in the background. */
	KFLOW_TOOL_BACKGROUND = 1 << 1,
};

typedef struct kflow_tool {
	uint32_t size, field_size; /* KFLOW_TOOL_INIT fills these in */

	const char *name;        /* letters, digits, '-' and '_'; at most 64 */
	const char *description; /* for people and models alike */
	const kflow_field *arguments;
	const kflow_field *results;

	/* ARGS fit .arguments. Returns an object that fits .results, or NULL after an error. */
	json_t *(*run)(kflow_call *call, const json_t *args);

	/*
	 * Optional. Returns {"arguments": SCHEMA, "results": SCHEMA}, JSON Schemas that replace the
	 * declared fields while an agent step uses the tool. See kflow_step(). Elsewhere a tool
	 * with this function and no declared fields takes and returns any.
	 */
	json_t *(*shape)(kflow_call *call, const json_t *step);

	uint32_t flags;
	/* Seconds that one call may take, not counting time in services. 0 is five minutes. */
	uint32_t timeout;
} kflow_tool;

#define KFLOW_TOOL_INIT .size = sizeof(kflow_tool), .field_size = sizeof(kflow_field)

/* What a plugin may do. All else is denied it. */
enum {
	KFLOW_NEEDS_NOTHING = 0,
	KFLOW_NEEDS_READ = 1 << 0,    /* read the workspace */
	KFLOW_NEEDS_EDIT = 1 << 1,    /* read and edit it */
	KFLOW_NEEDS_CACHE = 1 << 2,   /* keep files in kflow_cache_folder() */
	KFLOW_NEEDS_DATA = 1 << 3,    /* keep files in kflow_data_folder() */
	KFLOW_NEEDS_INPUTS = 1 << 4,  /* open, to read, the paths that the user gave as inputs */
	KFLOW_NEEDS_SANDBOX = 1 << 5, /* kflow_sandbox_run() and kflow_vm_run() */
	KFLOW_NEEDS_NETWORK = 1 << 6, /* kflow_fetch(), kflow_http() and kflow_embed() */
	KFLOW_NEEDS_SHARED = 1 << 7,  /* one cache and data folder with all that ask for this */
};

/* The ELF note from which kflow learns a plugin's needs before any of its code runs. */
struct kflow_note {
	uint32_t name_size, content_size, type;
	char name[8];
	uint32_t abi, needs;
};

/* The one function that a plugin exports: its tools, then NULL. */
KFLOW_API const kflow_tool *const *kflow_plugin_tools(void);

/* Once in each plugin: KFLOW_PLUGIN(KFLOW_NEEDS_READ, &first_tool, &second_tool); */
#define KFLOW_PLUGIN(NEEDS, ...)                                                         \
	const kflow_tool *const *kflow_plugin_tools(void)                                \
	{                                                                                \
		static const kflow_tool *const tools[] = { __VA_ARGS__, NULL };          \
		return tools;                                                            \
	}                                                                                \
	__attribute__((section(".note.kflow"), used,                                     \
		       aligned(4))) static const struct kflow_note kflow_plugin_note = { \
		6, 8, 1, "kflow", KFLOW_ABI, (NEEDS)                                     \
	}

/*
 * Arguments, results and errors
 */

/* An argument's value, or FALLBACK if an optional one was left out. */
KFLOW_API const char *kflow_string(const json_t *args, const char *name, const char *fallback);
KFLOW_API json_int_t kflow_int(const json_t *args, const char *name, json_int_t fallback);
KFLOW_API bool kflow_bool(const json_t *args, const char *name, bool fallback);

/* A JSON string of any bytes: NULs and what is not UTF-8 become U+FFFD. */
KFLOW_API json_t *kflow_text(const char *bytes, size_t size);

/* The caller got something wrong. A model is told so and may try again. Returns NULL. */
KFLOW_API json_t *kflow_mistake(kflow_call *call, const char *format, ...) KFLOW_PRINTF(2);
/* The tool could not do its job, and the step fails. Returns NULL. */
KFLOW_API json_t *kflow_fail(kflow_call *call, const char *format, ...) KFLOW_PRINTF(2);
/* What the user gave cannot work. The step fails, and kflow exits with status 2. Returns NULL. */
KFLOW_API json_t *kflow_bad_input(kflow_call *call, const char *format, ...) KFLOW_PRINTF(2);
/* The reason of the call's latest error, or NULL. */
KFLOW_API const char *kflow_error(kflow_call *call);
/* Whether that error was the caller's mistake, such as a path that does not exist. */
KFLOW_API bool kflow_error_is_mistake(kflow_call *call);

/*
 * The call
 */

/* In an agent step, {"agent": NAME, "results": SCHEMA}; elsewhere {}. */
KFLOW_API const json_t *kflow_step(kflow_call *call);
/* If this call succeeds, its results become the agent's, and the agent has done its job. */
KFLOW_API void kflow_end_turn(kflow_call *call);
/* Long loops should ask, and return NULL. A tool that goes on is killed. */
KFLOW_API bool kflow_cancelled(kflow_call *call);
/* One line that tells the user how far the call has got. */
KFLOW_API void kflow_progress(kflow_call *call, const char *format, ...) KFLOW_PRINTF(2);
/* Stores a file, such as a log, with the call's span in the trajectory. */
KFLOW_API bool kflow_attach(kflow_call *call, const char *name, const void *data, size_t size);

/* The plugin's folders, which last between runs. Other runs use them at the same time. */
KFLOW_API const char *kflow_cache_folder(kflow_call *call);
KFLOW_API const char *kflow_data_folder(kflow_call *call);

/*
 * The workspace. Paths are relative to the root of the tree, which is "". Symbolic links are
 * followed within the tree. A path that is missing or leads outside is the caller's mistake.
 *
 * The reading functions may be called from several threads at once.
 */

typedef enum {
	KFLOW_CURRENT, /* the base, the change and all edits: what tools normally want */
	KFLOW_START,   /* the base and the change, before any edit */
	KFLOW_BASE,    /* before the change */
} kflow_side;

/* Bytes that are followed by a NUL. They last until kflow_release() or the end of the call. */
typedef struct {
	const char *data;
	size_t size;
} kflow_bytes;

KFLOW_API void kflow_release(kflow_call *call, const kflow_bytes *bytes);

/* Git's modes. */
enum {
	KFLOW_MODE_FOLDER = 0040000,
	KFLOW_MODE_FILE = 0100644,
	KFLOW_MODE_EXECUTABLE = 0100755,
	KFLOW_MODE_LINK = 0120000,
	KFLOW_MODE_SUBMODULE = 0160000,
};

typedef struct {
	const char *path;
	/* Git's object id in hex: same id, same content. "" for a folder with changes in it. */
	const char *id;
	uint32_t mode;
} kflow_entry;

typedef enum {
	KFLOW_WALK_ON,
	KFLOW_WALK_SKIP, /* do not enter this folder */
	KFLOW_WALK_STOP,
} kflow_walk_step;

/* ENTRY lasts until the visitor returns. */
typedef kflow_walk_step kflow_visitor(const kflow_entry *entry, void *data);

KFLOW_API const kflow_bytes *kflow_read(kflow_call *call, kflow_side side, const char *path);
/* The content of a file or link that a walk found. */
KFLOW_API const kflow_bytes *kflow_read_id(kflow_call *call, const char *id);
/* Visits all below the folder PATH in git's order, each folder before its content. */
KFLOW_API bool kflow_walk(kflow_call *call, kflow_side side, const char *path, kflow_visitor *visit,
			  void *data);
/*
 * A key for caches: sides with the same id hold the same files. *COMMITTED, unless NULL, gets the
 * id of the commit's git tree, which is the same if no patch or edit lies over it.
 */
KFLOW_API const char *kflow_side_id(kflow_call *call, kflow_side side, const char **committed);

/*
 * What differs between two sides, in git's order:
 * [{"Path", "OldPath", "Status": "added" | "deleted" | "modified" | "renamed"}].
 */
KFLOW_API json_t *kflow_changes(kflow_call *call, kflow_side from, kflow_side to);
/* The same as `git diff` prints it. PATH, unless NULL, limits it to a file or folder. */
KFLOW_API const kflow_bytes *kflow_diff(kflow_call *call, kflow_side from, kflow_side to,
					const char *path);
/* The change as `git show` prints it: who made it and why, then the diff. */
KFLOW_API const kflow_bytes *kflow_show_change(kflow_call *call);
/*
 * The change as its author divided it, into at most 1,000 commits or patches, in order:
 * [{"Author", "Date", "Subject", "Message", "Headers", "Notes", "Diff"}]. Headers are those of its
 * mail, undecoded, and Notes is what stands below the "---", and the first has any base-commit. The
 * diff is git's, with the lines where they fell. What a patch does not have is "".
 */
KFLOW_API json_t *kflow_patches(kflow_call *call);
/* The mails of --patch that gave no patch, such as a cover letter and replies, as an mboxrd. */
KFLOW_API const kflow_bytes *kflow_other_mails(kflow_call *call);

/* Edits count once the call has succeeded. MODE 0 keeps a file's mode, or makes a plain file. */
KFLOW_API bool kflow_write(kflow_call *call, const char *path, uint32_t mode, const void *data,
			   size_t size);
KFLOW_API bool kflow_remove(kflow_call *call, const char *path);

/*
 * Work that a confined process cannot do itself. docs/sandboxes.md and docs/vms.md have the fields.
 */

/* Runs a command over the workspace in a sandbox. */
KFLOW_API json_t *kflow_sandbox_run(kflow_call *call, const json_t *request);
/* Runs a command in a virtual machine that is booted from given files. */
KFLOW_API json_t *kflow_vm_run(kflow_call *call, const json_t *request);
/*
 * Has TOOL called with no arguments on the commit under SIDE, in a process that may outlive the
 * run. It is a wish: nothing happens if that tool is at work already, and no result comes back.
 */
KFLOW_API bool kflow_call_in_background(kflow_call *call, const char *tool, kflow_side side);
/*
 * The same for a run in a large batch, where the work pays off at once: TOOL is called once for all
 * runs, and this waits for it. Returns false, with no error, if TOOL was not called or has failed.
 */
KFLOW_API bool kflow_call_for_batch(kflow_call *call, const char *tool, kflow_side side);
/* Gets an http or https URL. *status is the HTTP status; only having no answer is an error. */
KFLOW_API const kflow_bytes *kflow_fetch(kflow_call *call, const char *url, int *status);
/*
 * The same with more say. REQUEST is {"Url", "Headers"?: {NAME: VALUE}, "Post"?: JSON text or ""}.
 * With an answer, *response is {"Status", "Headers"}, whose names are in lower case.
 */
KFLOW_API const kflow_bytes *kflow_http(kflow_call *call, const json_t *request, json_t **response);
/* A vector for each of TEXTS, from the model of the role "embed". */
KFLOW_API json_t *kflow_embed(kflow_call *call, const json_t *texts);

#ifdef __cplusplus
}
#endif

#endif
