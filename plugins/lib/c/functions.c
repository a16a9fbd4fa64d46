#include "lib/c/functions.h"

#include "lib/c/words.h"

/* The part of a declaration that has been read so far, outside any braces. */
typedef struct {
	const kf_token *first;
	const kf_token *name;        /* the word before the likeliest parameter list */
	const kf_token *start;       /* of the definition, past macro calls that lack a semicolon */
	const kf_token *after_group; /* the first token after the latest (...) of such a word */
	unsigned parentheses;
	bool typed; /* something stands before the name */
	bool returns_function;
	bool is_data; /* the braces will hold members or values */
} header;

typedef struct {
	unsigned braces;
	header head;
} position;

typedef struct {
	const kf_token *end;
	position now;
	GArray *branches; /* the position at each open #if */
	GPtrArray *functions;
} finder;

static void function_free(void *function)
{
	g_free(((kf_function *)function)->name);
	g_free(function);
}

static kf_function *add_function(GPtrArray *functions, const char *prefix, const kf_token *name,
				 const kf_token *first, const kf_token *last)
{
	kf_function *function = g_new(kf_function, 1);

	*function = (kf_function){ g_strdup_printf("%s%.*s", prefix, (int)name->length, name->text),
				   first, last, name };
	g_ptr_array_add(functions, function);
	return function;
}

static bool is_annotation(const kf_token *word)
{
	return IS_ANY(word, "__attribute__", "__attribute", "__acquires", "__releases",
		      "__must_hold", "__printf", "__scanf", "__aligned", "__section",
		      "__alloc_size", "__realloc_size", "typeof", "__typeof__", "__typeof", "asm",
		      "__asm__");
}

/* "WORD(" outside any parentheses. */
static void consider_name(header *head, const kf_token *word)
{
	/* An unknown annotation after the parameters: int f(void) __cond_acquires(lock) */
	bool trails = head->typed && *word[-1].text == ')' && kf_token_starts_with(word, "__");

	if (is_annotation(word) || trails)
		return;
	if (head->after_group && head->after_group->starts_line)
		head->start = head->after_group;
	else if (!head->start)
		head->start = head->first;
	head->typed = word != head->start;
	head->name = word;
	head->after_group = NULL;
	head->is_data = head->returns_function = false;
}

static void read_header(finder *f, const kf_token *token)
{
	header *head = &f->now.head;
	bool is_call = token->kind == KF_TOKEN_WORD && f->end - token > 3 && *token[1].text == '(';

	if (!head->first)
		head->first = token;
	if (*token->text == '(') {
		head->parentheses++;
	} else if (*token->text == ')' && head->parentheses) {
		if (!--head->parentheses && head->name && !head->after_group)
			head->after_group = token + 1;
	} else if (head->parentheses) {
		/* A function that returns a pointer to one: void (*NAME(int))(void) */
		if (is_call && head->name && token == head->name + 3 && *token[-1].text == '*') {
			head->name = token;
			head->typed = head->returns_function = true;
		}
	} else if (is_call) {
		consider_name(head, token);
	} else if (IS_ANY(token, "=", "struct", "union", "enum")) {
		head->is_data = true;
	}
}

/* SYSCALL_DEFINE1(name, ...) and its like define the function named by their first argument. */
static bool is_defining_macro(const kf_token *word)
{
	const kf_token *argument = word + 2;

	return kf_word_is_upper_case(word) && argument->kind == KF_TOKEN_WORD &&
	       !kf_token_is(argument, "void") && IS_ANY(argument + 1, ",", ")");
}

static const char *prefix_of(const kf_token *macro)
{
	if (kf_token_starts_with(macro, "SYSCALL_DEFINE"))
		return "__do_sys_";
	return kf_token_starts_with(macro, "COMPAT_SYSCALL_DEFINE") ? "__do_compat_sys_" : "";
}

static void end_body(finder *f, const kf_token *brace)
{
	const header *head = &f->now.head;

	if (!head->name || head->is_data || !head->after_group)
		return;
	/* Only the preprocessor knows what "int PREFIXED(name)(void)" is called. */
	if (*head->after_group->text == '(' && !head->returns_function)
		return;
	if (is_defining_macro(head->name))
		add_function(f->functions, prefix_of(head->name), head->name + 2, head->start,
			     brace);
	else if (head->typed)
		add_function(f->functions, "", head->name, head->start, brace);
}

static void read_code(finder *f, const kf_token *token)
{
	position *now = &f->now;
	bool outside = !now->braces && !now->head.parentheses;

	if (*token->text == '{' && (outside || now->braces)) {
		bool extern_c = outside && now->head.first && token[-1].kind == KF_TOKEN_QUOTED;

		if (extern_c)
			now->head = (header){ 0 };
		else
			now->braces++;
	} else if (*token->text == '}' && now->braces) {
		if (--now->braces)
			return;
		end_body(f, token);
		now->head = (header){ 0 };
	} else if (outside && IS_ANY(token, ";", "}")) {
		now->head = (header){ 0 };
	} else if (!now->braces) {
		read_header(f, token);
	}
}

/* Each branch of an #if may open or close the same brace, so each starts from the same place. */
static void read_directive(finder *f, const kf_token *word)
{
	GArray *branches = f->branches;

	if (kf_token_starts_with(word, "if"))
		g_array_append_val(branches, f->now);
	else if (branches->len && kf_token_starts_with(word, "el"))
		f->now = g_array_index(branches, position, branches->len - 1);
	else if (branches->len && kf_token_is(word, "endif"))
		g_array_set_size(branches, branches->len - 1);

	/* What follows a finished macro call and a directive is a declaration of its own. */
	if (!f->now.braces && f->now.head.after_group && !f->now.head.typed &&
	    f->now.head.after_group == word - 1 && !kf_token_starts_with(word, "endif"))
		f->now.head = (header){ 0 };
}

GPtrArray *kf_c_functions(const kf_tokens *tokens)
{
	g_autoptr(GArray) branches = g_array_new(FALSE, FALSE, sizeof(position));
	finder f = {
		.end = tokens->count ? tokens->at + tokens->count : NULL,
		.branches = branches,
		.functions = g_ptr_array_new_with_free_func(function_free),
	};

	for (size_t i = 0; i < tokens->count; i++) {
		const kf_token *token = &tokens->at[i];

		if (!token->in_directive)
			read_code(&f, token);
		else if (!token->starts_line && token[-1].starts_line)
			read_directive(&f, token);
	}
	return f.functions;
}

static bool starts_routine(const kf_token *token)
{
	return kf_token_starts_with(token, "SYM_FUNC_START") ||
	       kf_token_starts_with(token, "SYM_CODE_START") ||
	       kf_token_starts_with(token, "SYM_TYPED_FUNC_START") ||
	       IS_ANY(token, "ENTRY", "_GLOBAL", "_GLOBAL_TOC", "LEAF", "NESTED");
}

GPtrArray *kf_assembly_functions(const kf_tokens *tokens)
{
	GPtrArray *functions = g_ptr_array_new_with_free_func(function_free);
	kf_function *open = NULL;

	for (size_t i = 0; i < tokens->count; i++) {
		const kf_token *token = &tokens->at[i];

		if (token->starts_line && i + 3 < tokens->count && starts_routine(token) &&
		    token[2].kind == KF_TOKEN_WORD && IS_ANY(token + 3, ")", ","))
			open = add_function(functions, "", token + 2, token, token);
		if (open)
			open->last = token;
		if (IS_ANY(token, "SYM_FUNC_END", "SYM_CODE_END", "ENDPROC", "END"))
			open = NULL;
	}
	return functions;
}
