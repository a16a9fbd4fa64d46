/* What differs between wire formats, and what a provider's file has to work with. */
#pragma once

#include "model/model.h"
#include "model/stream.h"
#include "model/turn.h"

typedef struct {
	const char *name;

	/* Where to ask. */
	const char *origin;  /* the vendor's own server */
	const char *version; /* the path that a base URL lacking one gets */
	/* Whether it gets that even after a path of its own, as the vendor's SDK has it. */
	bool version_always;
	const char *key_variables[2];
	const char *key_header; /* up to the key itself */
	const char *extra_header;
	const char *path;                         /* below the base URL, or else: */
	char *(*path_for)(const kf_model *model); /* if it depends on the model */

	/* Writing a request: all of it but the history, which goes under HISTORY_KEY. */
	json_t *(*frame)(const kf_model *model, const char *instruction, const json_t *tools);
	const char *history_key;
	/* The words by which servers refuse what a frame can do without. See kf_model_takes(). */
	const char *extras[3];
	/* These append to MESSAGES. A turn that another model made has no "raw". */
	void (*write_instruction)(json_t *messages, const char *text);
	void (*write_user)(json_t *messages, const char *text);
	void (*write_turn)(json_t *messages, const json_t *turn);
	void (*write_answers)(json_t *messages, const json_t *turn, const json_t *answers);

	/* Reading a reply. A stream is first put together into what a plain reply would be. */
	void (*add_event)(kf_stream *stream, json_t *event);
	bool (*read_reply)(json_t *reply, kf_turn *turn, GError **error);

	/* Embeddings, where the vendor has them. */
	size_t embed_batch;
	char *(*embed_path)(const kf_model *model);
	json_t *(*embed_request)(const kf_model *model, const json_t *texts);
	json_t *(*embed_vectors)(const json_t *reply);
} kf_provider;

extern const kf_provider kf_anthropic, kf_gemini, kf_openai, kf_openai_chat;

struct kf_model {
	const kf_provider *provider;
	char *name;
	char *spec;
	char *base_url;
	char *query; /* the base URL's, or NULL */
	bool is_vendors;
	const char *key_variable; /* the one that is set, or NULL */
	char *key;
	GPtrArray *secrets; /* the key, and what the base URL has of the kind */

	json_int_t attempts;
	double backoff;
	double silence;
	bool stream;
	json_int_t max_output_tokens; /* or 0 */
	char *effort;                 /* or NULL */

	bool has_answered;
	unsigned refused_extras; /* a bit for each of the provider's */
};

/* False once the server has refused a request with an error that holds the word EXTRA. */
bool kf_model_takes(const kf_model *model, const char *extra);

/* Stands in the history for a turn with nothing in it, which no vendor takes back. */
#define KF_NO_REPLY "(no reply)"

/* Whether TEXT is NULL or all white space. */
bool kf_is_blank(const char *text);
/* An answer to a call, for the formats in which that is text. */
json_t *kf_answer_text(const json_t *answer);
/* A call's arguments as JSON text: SENT, if that is sound, or else what was made of it. */
json_t *kf_arguments_text(const json_t *call, const json_t *sent);
/* A call's name as a history may have it, whatever the model made up. */
json_t *kf_call_name(const json_t *call);
