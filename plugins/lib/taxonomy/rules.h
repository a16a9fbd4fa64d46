/* A file of keyword rules, which sorts texts into classes. docs/analyze.md has the format. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#define KF_RULES_ERROR g_quark_from_static_string("kf-rules-error")
#define KF_CLASSES_MAX 64

/* A set of classes: bit I stands for the file's class I. */
typedef uint64_t kf_classes;
#define KF_CLASS_BIT(I) ((kf_classes)1 << (I))

typedef struct {
	char *name;
	char *about;  /* what belongs in it, in one sentence; perhaps "" */
	char *advice; /* what the author of a fix should do, in one sentence; perhaps "" */
} kf_class;

/* For one thread at a time. */
typedef struct kf_rules kf_rules;

/* FIELDS, which end in NULL, name the texts that a rule may look at. An error names the line. */
kf_rules *kf_rules_parse(const char *text, const char *const *fields, GError **error);
void kf_rules_free(kf_rules *rules);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kf_rules, kf_rules_free)

unsigned kf_rules_count(const kf_rules *rules);
const kf_class *kf_rules_class(const kf_rules *rules, unsigned index);
/* The index of the class NAME, or -1. */
int kf_rules_find(const kf_rules *rules, const char *name);
/* The names of the classes in SET, in the file's order. */
GStrv kf_rules_names(const kf_rules *rules, kf_classes set);
json_t *kf_rules_json(const kf_rules *rules, kf_classes set);

/* STRINGS has one text for each field. */
kf_classes kf_rules_match(const kf_rules *rules, const char *const *texts);
/* The first class that matches, or NULL. */
const kf_class *kf_rules_match_first(const kf_rules *rules, const char *const *texts);
