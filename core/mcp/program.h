/* A configured server's process: what it sees of the environment, what it prints, and its end. */
#pragma once

#include "base/json.h"

typedef struct kf_mcp_program kf_mcp_program;

/* SETTINGS has "command" and "env". The caller gets the ends of its output and its input. */
kf_mcp_program *kf_mcp_program_start(const json_t *settings, int *from, int *to, GError **error);
/* Kills it and its process group. */
void kf_mcp_program_free(kf_mcp_program *program);
/* Once its input is closed, gives it a moment to end, then SIGTERM and another. This blocks. */
void kf_mcp_program_dismiss(kf_mcp_program *program);

/* Takes the keys that it was handed out of TEXT. */
void kf_mcp_program_hide_keys(const kf_mcp_program *program, GString *text);
/* Adds a line to what it is remembered to have printed. */
void kf_mcp_program_note(kf_mcp_program *program, const GString *line);
/* "exited with status 1", or NULL if it is still there after a moment. */
char *kf_mcp_program_fate(kf_mcp_program *program);
/* The end of what it printed, or "". */
char *kf_mcp_program_last_words(kf_mcp_program *program);
