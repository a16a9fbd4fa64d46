/*
 * Text with {{EXPRESSION}}, {{#if CONDITION}}...{{else}}...{{/if}} and
 * {{#each LIST as Item}}...{{/each}}. What a value holds is never read as a template.
 */
#pragma once

#include "flow/expression.h"

typedef struct kf_template kf_template;

/* Reads to the end of the scanner's text. After a mistake it still returns a template. */
kf_template *kf_template_read(kf_scanner *scanner);
/* If the template is one {{EXPRESSION}} and nothing else, that expression. */
const kf_expression *kf_template_sole_expression(const kf_template *template);

/* A string goes in as it is, anything else as JSON. */
char *kf_template_render(const kf_template *template, const json_t *variables);
