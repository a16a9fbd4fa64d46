/* The comments that belong to a piece of code. Both functions return NULL if there is none. */
#pragma once

#include "lib/c/tokens.h"

/* Those on the lines right above TOKEN. One empty line may lie between, unless they head the file.
 */
char *kf_c_comment_before(const kf_tokens *tokens, const kf_token *token);
/* The one that follows TOKEN, or a comma after it, on its line. */
char *kf_c_comment_after(const kf_tokens *tokens, const kf_token *token);
